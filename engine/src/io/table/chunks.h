// The first pass over a table: pieces that threads can parse on their own, straight into their final place.
#pragma once

#include <vector>

#include "io/table/layout.h"

namespace tussock::table {

/// Small enough to balance threads and to keep little of a mapped file in memory.
constexpr std::size_t kChunkBytes = 1 << 20;

struct Chunk {
  std::string_view text;  ///< Whole rows.
  std::size_t rows = 0;
  std::size_t first_row = 0;
  std::size_t first_line = 0;
};

/// At least one chunk, and at least one row among them.
std::vector<Chunk> find_chunks(const Source& source, const Layout& layout, int threads);

/// Throws unless the row at `start` has whole quotes and a cell for each column.
void check_row(const Source& source, const Layout& layout, Scanner start);

}  // namespace tussock::table
