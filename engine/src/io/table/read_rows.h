// The second pass over a table: cells become values.
#pragma once

#include <optional>
#include <span>

#include "io/table/chunks.h"

namespace tussock::table {

/// Text among numbers. It was stored as missing.
struct Stray {
  std::size_t row = 0;
  std::string cell;
};

/// An integer that float32 changed.
struct Rounded {
  std::size_t row = 0;
  float stored = 0;
};

/// What was met in one column, for the caller to judge.
struct Findings {
  std::size_t numbers = 0;  ///< Counts of CellKind.
  std::size_t texts = 0;
  std::optional<Stray> first_stray;
  std::optional<Rounded> first_rounded;
};

struct ParsedRows {
  Table table;
  std::vector<Findings> findings;  ///< By column.
};

/// None of `uses` is open. Categories and counts are those of all processes.
ParsedRows read_rows(const Shard& first, std::span<const Chunk> chunks, std::span<const ColumnUse> uses,
                     char decimal, int threads, const Processes& processes);

}  // namespace tussock::table
