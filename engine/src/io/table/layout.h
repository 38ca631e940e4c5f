// Where the table is in a file, and what its columns are called.
#pragma once

#include <string>
#include <vector>

#include "io/table/scanner.h"
#include "io/table/source.h"
#include "tussock/table.h"

namespace tussock::table {

struct Layout {
  Dialect dialect;
  bool has_header = false;
  bool starts_with_index = false;
  std::vector<std::string> columns;
  std::vector<Cell> units;  ///< The row below the header, if it holds units.
  std::string_view preamble;
  std::string_view body;  ///< Everything below the header.
  std::size_t body_line = 1;
  /// What was decided on thin evidence, for the user to check.
  std::vector<std::string> notes;

  Scanner scan() const { return {body, dialect, body_line}; }
};

Layout find_layout(const Source& source, const TableOptions& options);

[[noreturn]] void fail_long_row(const Source& source, std::size_t line);

}  // namespace tussock::table
