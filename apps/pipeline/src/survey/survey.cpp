// Chooses the form to survey the data as, and holds what the forms have in common.
#include <fmt/format.h>

#include <array>

#include "../signal_examples.h"
#include "fail.h"
#include "parts.h"

namespace tussock {
namespace survey {

NoteSink findings_of(Survey& survey) {
  return [&findings = survey.findings](const std::string& note) {
    if (std::ranges::count(findings, note) == 0) findings.push_back(note);
  };
}

void note_columns(Survey& survey, const std::function<bool(const ColumnSurvey&)>& applies,
                  std::string_view subject, std::string_view consequence) {
  std::vector<std::string> names;
  for (const ColumnSurvey& column : survey.columns) {
    if (applies(column)) names.push_back(column.name);
  }
  if (!names.empty())
    survey.findings.push_back(fmt::format("{}: {}; {}", subject, list_some(names), consequence));
}

void count_classes(Survey& survey, const TableData& rows, Balance treatment) {
  constexpr std::size_t kNotableRatio = 3;
  constexpr std::array kTreatments = {"training leaves that as it is, unless --balance says otherwise",
                                      "training evens that out with SMOTE",
                                      "training evens that out with weights"};
  if (rows.schema.classes.empty()) return;
  for (const std::string& name : rows.schema.classes) survey.classes.push_back({name});
  for (const float label : rows.labels) ++survey.classes[static_cast<std::size_t>(label)].examples;
  const auto [rarest, commonest] = std::ranges::minmax(survey.classes, {}, &ClassSurvey::examples);
  if (commonest.examples < kNotableRatio * rarest.examples) return;
  survey.findings.push_back(fmt::format("class \"{}\" has {} examples and \"{}\" only {}; {}", commonest.name,
                                        commonest.examples, rarest.name, rarest.examples,
                                        kTreatments[static_cast<std::size_t>(treatment)]));
}

}  // namespace survey

namespace {

bool has_table_options(const DataOptions& options, Objective objective) {
  return objective != Objective::automatic || !options.roles.weight.empty() ||
         !options.roles.categorical.empty();
}

/// A table may well have a column of times, such as the date of a sale, but not one that ticks like a
/// sensor's.
bool ticks_like_a_sensor(const Survey& log) {
  constexpr double kLowestRate = 0.9;
  constexpr std::size_t kRowsPerStall = 4;
  std::size_t stalls = 0;
  for (const RecordingSurvey& recording : log.recordings) stalls += recording.repairs.out_of_order;
  return log.rate >= kLowestRate && stalls * kRowsPerStall < log.rows;
}

/// Nothing but its content tells whether this file is a log.
Survey of_bare_file(const std::filesystem::path& path, const DataOptions& options) {
  std::string why_no_log;
  try {
    Survey log = survey::of_signals(path, options);
    if (ticks_like_a_sensor(log)) return log;
  } catch (const Error& error) {
    why_no_log = error.what();
  }
  Survey table = survey::of_table(path, options, Objective::automatic);
  const auto has_column = [&](const auto& fits) {
    return std::ranges::any_of(table.columns, fits, &ColumnSurvey::name);
  };
  if (has_column([](const std::string& name) { return folded_name(name) == "series_id"; })) {
    table.findings.emplace_back("read as a table; for series in long form pass --labels FILE");
  } else if (!why_no_log.empty() && has_column(names_clock)) {
    table.findings.push_back("read as a table; as a sensor log it would be refused: " + why_no_log);
  }
  return table;
}

}  // namespace

Survey survey_data(const std::filesystem::path& path, const DataOptions& options, Objective objective) {
  if (recipe_for(path, options) != nullptr || !signal_option_in(options).empty()) {
    if (objective != Objective::automatic)
      fail_usage("--objective does nothing here: the labels of signals are classes");
    return survey::of_signals(path, options);
  }
  if (is_libsvm(path)) return survey::of_libsvm(path, options, objective);
  return has_table_options(options, objective) ? survey::of_table(path, options, objective)
                                               : of_bare_file(path, options);
}

}  // namespace tussock
