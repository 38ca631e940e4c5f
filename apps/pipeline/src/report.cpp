// The scores as text for a terminal.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "page/markup.h"
#include "slices.h"
#include "text_table.h"
#include "tussock/tune.h"

namespace tussock {
namespace {

constexpr std::size_t kLineWidth = 110;
constexpr std::size_t kMostClassesInMatrix = 60;

using page::count_characters;

std::string count_text(double count) {
  return fmt::format("{:.{}g}", count, count == std::trunc(count) ? 15 : 4);
}

std::string heading(const Evaluation& evaluation) {
  if (evaluation.folds.empty()) return fmt::format("Saved model, scored on {} rows\n", evaluation.rows);
  const FoldOptions& options = evaluation.fold_options;
  const std::string method = options.test_size > 0 ? fmt::format("{:.3g}% held out", 100 * options.test_size)
                                                   : fmt::format("{}-fold cross-validation", options.folds);
  const std::string repeats = options.repeats > 1 ? fmt::format(", {} repeats", options.repeats) : "";
  return fmt::format("{} of {} rows, split: {}{}\n", method, evaluation.rows, evaluation.split, repeats);
}

using NamedScore = std::pair<const char*, double Scores::*>;

std::vector<NamedScore> headline_scores(const Scores& scores) {
  if (scores.ranked) return {{"NDCG@10", &Scores::ndcg}, {"MAP@10", &Scores::mean_average_precision}};
  if (scores.per_class.empty()) return {{"rmse", &Scores::rmse}, {"mae", &Scores::mae}, {"r2", &Scores::r2}};
  return {{"accuracy", &Scores::accuracy},
          {"balanced accuracy", &Scores::balanced_accuracy},
          {"macro F1", &Scores::macro_f1},
          {"log loss", &Scores::log_loss}};
}

std::string score_text(const Scores& scores, double Scores::* member) {
  return scores.per_class.empty() ? fmt::format("{:.6g}", scores.*member)
                                  : fmt::format("{:.4f}", scores.*member);
}

std::string headline(const Evaluation& evaluation) {
  TextRows rows;
  for (const auto& [name, member] : headline_scores(evaluation.scores)) {
    rows.push_back({name, score_text(evaluation.scores, member)});
    if (evaluation.repeats.size() < 2) continue;
    const auto [lowest, highest] = std::ranges::minmax_element(evaluation.repeats, {}, member);
    rows.back().push_back(
        fmt::format("({} to {})", score_text(*lowest, member), score_text(*highest, member)));
  }
  return lay_out(rows, 2);
}

std::string class_table(const Evaluation& evaluation) {
  TextRows rows = {{"class", "precision", "recall", "F1", "support"}};
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    const ClassScores& entry = evaluation.scores.per_class[index];
    rows.push_back({evaluation.classes[index], fmt::format("{:.4f}", entry.precision),
                    fmt::format("{:.4f}", entry.recall), fmt::format("{:.4f}", entry.f1),
                    count_text(entry.support)});
    if (evaluation.repeats.size() < 2) continue;
    const auto [lowest, highest] = recall_range(evaluation, index);
    rows.back().push_back(fmt::format("{:.4f} to {:.4f}", lowest, highest));
  }
  if (evaluation.repeats.size() > 1) rows.front().emplace_back("recall by repeat");
  return lay_out(rows, 2);
}

std::string slice_table(const char* title, const char* kind, std::span<const Slice> slices,
                        bool has_repeats) {
  if (slices.size() < 2) return "";
  TextRows rows = {{kind, "accuracy", "support"}};
  if (has_repeats) rows.front().emplace_back("by repeat");
  for (const Slice& slice : slices) {
    rows.push_back({slice.name, fmt::format("{:.4f}", slice.accuracy), count_text(slice.support)});
    if (has_repeats)
      rows.back().push_back(fmt::format("{:.4f} to {:.4f}", slice.lowest_accuracy, slice.highest_accuracy));
  }
  return fmt::format("\n{}\n{}", title, lay_out(rows, 2));
}

std::string slice_tables(const Evaluation& evaluation) {
  constexpr std::size_t kMostRecordings = 8;
  const std::vector<Slice> worst = worst_recordings(evaluation, kMostRecordings);
  const bool is_cut = worst.size() < evaluation.recordings.size();
  const bool has_repeats = evaluation.repeats.size() > 1;
  return slice_table("By speed", "speed", evaluation.speed_bands, has_repeats) +
         slice_table(is_cut ? "The worst recordings; --json holds all" : "By recording", "recording", worst,
                     has_repeats);
}

/// Zeros are dots, so that mistakes stand out.
TextRows confusion_rows(const Evaluation& evaluation, bool numbered) {
  TextRows rows = {{""}};
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    const std::string& name = evaluation.classes[index];
    rows.front().push_back(numbered ? std::to_string(index + 1) : name);
    rows.push_back({numbered ? fmt::format("{:>2} {}", index + 1, name) : name});
    for (const double count : evaluation.scores.confusion[index]) {
      rows.back().push_back(count > 0 ? count_text(count) : ".");
    }
  }
  return rows;
}

std::string confusion_matrix(const Evaluation& evaluation) {
  if (evaluation.classes.size() > kMostClassesInMatrix) {
    return "The confusion matrix is too wide to print; --json holds it.\n";
  }
  // Names head the columns if they fit, or if they are no longer than numbers would be.
  const auto line_width = [](const std::string& text) {
    return count_characters(text.substr(0, text.find('\n')));
  };
  std::string matrix = lay_out(confusion_rows(evaluation, false), 2);
  if (line_width(matrix) > kLineWidth) {
    matrix = std::ranges::min(lay_out(confusion_rows(evaluation, false), 1),
                              lay_out(confusion_rows(evaluation, true), 1), {}, line_width);
  }
  return "Confusion: true classes down, predicted across\n" + matrix;
}

}  // namespace

std::string text_report(const Evaluation& evaluation) {
  std::string summary = heading(evaluation) + headline(evaluation);
  if (evaluation.classes.empty()) return summary;
  return summary + "\n" + class_table(evaluation) + "\n" + confusion_matrix(evaluation) +
         slice_tables(evaluation);
}

std::vector<std::vector<std::string>> comparison_rows(const Tuning& tuning) {
  TextRows rows = {{"held out", "tuned", "defaults"}};
  for (const auto& [name, member] : headline_scores(tuning.winner.scores))
    rows.push_back(
        {name, score_text(tuning.winner.scores, member), score_text(tuning.defaults.scores, member)});
  if (const std::vector<double>& values = tuning.metric_values; !values.empty())
    rows.push_back({tuning.metric, fmt::format("{:.6g}", values[0]), fmt::format("{:.6g}", values[1])});
  return rows;
}

std::string text_report(const Tuning& tuning) {
  TextRows settings;
  for (const auto& [name, value] : tuning.settings) settings.push_back({name, value});
  return fmt::format(
      "Tried {} candidates in {} fits. Scores on {} rows that the search never saw, split: {}\n{}\n{}",
      tuning.trials, tuning.fits, tuning.winner.rows, tuning.winner.split,
      lay_out(comparison_rows(tuning), 2),
      settings.empty() ? "The defaults won.\n" : "Settings\n" + lay_out(settings, 2));
}

}  // namespace tussock
