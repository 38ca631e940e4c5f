// The first pass over a table: pieces that threads can parse on their own, straight into their final place.
#pragma once

#include <vector>

#include "io/table/shards.h"

namespace tussock::table {

struct Chunk {
  const Shard* shard = nullptr;
  std::string_view text;  ///< Whole rows.
  std::size_t rows = 0;
  std::size_t first_row = 0;  ///< Among this process's.
  std::size_t first_line = 0;
};

/// This process's chunks. Among all processes there is at least one row.
std::vector<Chunk> find_chunks(const Shards& shards, int threads, const Processes& processes);

/// Throws unless the row at `start` has whole quotes and a cell for each column.
void check_row(const Source& source, const Layout& layout, Scanner start);

}  // namespace tussock::table
