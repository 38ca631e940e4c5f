// A survey as text for a terminal.
#include <fmt/format.h>

#include "../text_table.h"
#include "parts.h"

namespace tussock {
namespace {

constexpr std::size_t kMostLines = 50;

std::string figure(double value) { return value > 0 ? fmt::format("{:.6g}", value) : "-"; }
std::string count(std::size_t value) { return value > 0 ? std::to_string(value) : "-"; }

/// `rows` starts with the headings.
std::string section(TextRows rows) {
  if (rows.size() == 1) return "";
  const std::size_t hidden = rows.size() - std::min(rows.size(), kMostLines + 1);
  rows.resize(rows.size() - hidden);
  return fmt::format("\n{}", lay_out(rows, 2)) +
         (hidden > 0 ? fmt::format("  and {} more, which --json lists\n", hidden) : "");
}

std::string values_of(const ColumnSurvey& column) {
  if (column.categories > 0) return fmt::format("{} distinct", column.categories);
  if (std::isnan(column.lowest)) return "-";
  return column.is_constant() ? fmt::format("always {:.6g}", column.lowest)
                              : fmt::format("{:.6g} to {:.6g}", column.lowest, column.highest);
}

std::string columns_section(const Survey& survey) {
  TextRows rows = {{"column", "use", "values", "missing"}};
  if (survey.rate > 0) rows.back().emplace_back("Hz");
  for (const ColumnSurvey& column : survey.columns) {
    rows.push_back({column.name, column.use, values_of(column), count(column.missing)});
    if (survey.rate > 0) rows.back().push_back(figure(column.rate));
  }
  return section(std::move(rows));
}

std::string classes_section(const Survey& survey) {
  const bool signals = !survey.recordings.empty();
  double total = 0;
  for (const ClassSurvey& entry : survey.classes) total += static_cast<double>(entry.examples);
  TextRows rows = {{"class", signals ? "windows" : "rows", "share"}};
  if (signals) rows.back().emplace_back("recordings");
  for (const ClassSurvey& entry : survey.classes) {
    rows.push_back({entry.name, count(entry.examples),
                    fmt::format("{:.1f}%", 100 * static_cast<double>(entry.examples) / total)});
    if (signals) rows.back().push_back(count(entry.recordings));
  }
  return section(std::move(rows));
}

bool has_trouble(const RecordingSurvey& recording) {
  const Repairs& repairs = recording.repairs;
  return repairs.short_gaps + repairs.long_gaps + repairs.out_of_order + recording.lacks.size() +
             recording.shares_samples.size() >
         0;
}

/// Those with trouble come first, since a long list is cut short.
std::string recordings_section(std::vector<RecordingSurvey> recordings) {
  std::erase_if(recordings, [](const RecordingSurvey& recording) {
    return recording.rate == 0 && !has_trouble(recording);
  });
  std::stable_partition(recordings.begin(), recordings.end(), has_trouble);
  TextRows rows = {{"recording", "seconds", "Hz", "uneven steps", "repeats", "short gaps", "long gaps",
                    "lacking channels", "overlaps"}};
  for (const RecordingSurvey& recording : recordings) {
    const Repairs& repairs = recording.repairs;
    rows.push_back({recording.name, figure(recording.seconds), figure(recording.rate),
                    count(repairs.jittered), count(repairs.out_of_order), count(repairs.short_gaps),
                    count(repairs.long_gaps), count(recording.lacks.size()),
                    count(recording.shares_samples.size())});
  }
  return section(std::move(rows));
}

}  // namespace

std::string text_survey(const Survey& survey) {
  std::string text =
      fmt::format("Read as {}: {} rows, {} columns", survey.form, survey.rows, survey.columns.size());
  if (survey.rate > 0) text += fmt::format(", {} Hz", figure(survey.rate));
  text += '\n';
  text += columns_section(survey) + classes_section(survey) + recordings_section(survey.recordings);
  if (!survey.bad_cells.empty())
    text += fmt::format("\nBad cells:\n  - {}\n", fmt::join(survey.bad_cells, "\n  - "));
  if (!survey.findings.empty())
    text += fmt::format("\nFindings:\n  - {}\n", fmt::join(survey.findings, "\n  - "));
  return text + fmt::format("\nTraining{}: {}\n", survey.trainable ? "" : " would stop", survey.training);
}

}  // namespace tussock
