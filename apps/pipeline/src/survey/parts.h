// The surveys of each form. What training would do is never restated here: the data is loaded as training
// loads it, and the notes and errors of that are the findings.
#pragma once

#include <algorithm>
#include <functional>

#include "listing.h"
#include "tussock/survey.h"

namespace tussock::survey {

Survey of_table(const std::filesystem::path& path, const DataOptions& options, Objective objective);
Survey of_libsvm(const std::filesystem::path& path, const DataOptions& options, Objective objective);
Survey of_signals(const std::filesystem::path& path, const DataOptions& options);

/// What is amiss with the features of a table that is already loaded.
std::vector<std::string> feature_findings(const TableData& rows);

/// Adds each note to the findings, once.
NoteSink findings_of(Survey& survey);

inline void add_value(ColumnSurvey& column, double value) {
  column.missing += std::isnan(value) ? 1 : 0;
  column.lowest = std::fmin(column.lowest, value);
  column.highest = std::fmax(column.highest, value);
}

/// Unless no column `applies`, adds the finding "`subject`: their names; `consequence`".
void note_columns(Survey& survey, const std::function<bool(const ColumnSurvey&)>& applies,
                  std::string_view subject, std::string_view consequence);

/// Counts the examples of each class, and says how training would `treat` an imbalance.
void count_classes(Survey& survey, const TableData& rows, Balance treatment);

}  // namespace tussock::survey
