#pragma once

#include <fmt/format.h>

#include <string>

#include "support/errors.h"
#include "tussock/table.h"

namespace tussock::testing {

inline TableFile file_of(std::string text, const TableOptions& options = {}) {
  return TableFile::from_text("t.csv", std::move(text), options);
}

inline Table read_all(const TableFile& file, const NoteSink& notes = {}) {
  return file.read(std::vector(file.columns().size(), ColumnUse::feature), notes);
}

/// The names and then each row, as in `x y | 1 <walk> | nan <run>`; or else the message of the error.
inline std::string shown(const std::string& text, const TableOptions& options = {}) {
  std::string result;
  const std::string error = error_of([&] {
    const TableFile file = file_of(text, options);
    const Table table = read_all(file);
    std::string rows = fmt::format("{}", fmt::join(file.columns(), " "));
    for (std::size_t at = 0; at < table.values.values.size(); ++at) {
      const float value = table.values.values[at];
      const auto& categories = table.features[at % table.values.columns].categories;
      rows += at % table.values.columns == 0 ? " | " : " ";
      rows += categories.empty() || value != value ? fmt::to_string(value) : "<" + categories.at(value) + ">";
    }
    result = rows;
  });
  return result.empty() ? error : result;
}

}  // namespace tussock::testing
