// The first rows of a file, split in the way that makes the best table of them.
#pragma once

#include <vector>

#include "io/table/scanner.h"

namespace tussock::table {

/// Enough rows that the table outnumbers any title above it.
constexpr std::size_t kSampleRows = 128;

struct SampleRow {
  Scanner start;
  std::vector<Cell> cells;
  bool comment = false;
};

struct Sample {
  Dialect dialect;
  std::vector<SampleRow> rows;  ///< None is empty.
  std::size_t usual_cells = 0;  ///< The commonest number of cells in a row, comments aside.
  /// Split at spaces with decimal commas, where splitting at the commas makes as good a table.
  bool could_be_commas = false;

  bool is_usual(const SampleRow& row) const { return !row.comment && row.cells.size() == usual_cells; }
};

/// `text` starts on line `first_line`. A separator of 0 is worked out.
Sample take_sample(std::string_view text, Dialect dialect, std::size_t first_line);

}  // namespace tussock::table
