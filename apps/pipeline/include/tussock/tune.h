// Searches for the learner, parameters and balancing that suit some data. See docs/tuning.md.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "tussock/evaluate.h"

namespace tussock {

/// `loss` is what early stopping would watch. The others are for classes.
enum class Goal { loss, accuracy, balanced_accuracy, macro_f1 };

/// Throws a usage Error unless `name` is one of the enumerators.
Goal parse_goal(std::string_view name);

struct TuneOptions {
  /// For the search and the final models together, counted from `start`. 0 is no limit if there are `trials`,
  /// and otherwise a minute.
  double seconds = 0;
  /// The most candidates to try; 0 is no limit. Without `seconds`, the result depends only on the seed.
  int trials = 0;
  Goal goal = Goal::loss;
  double test_size = 0;   ///< The share that the search never sees; 0 is a fifth.
  bool diagnose = false;  ///< As in FoldOptions.
  const Examples* final_examples =
      nullptr;  ///< For the final model, if they differ from those that are split.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  /// Called from one thread at a time. Its result is ignored.
  std::function<bool(const Progress&)> on_progress = {};
  NoteSink notes = {};
};

struct Finalist {
  ParameterList settings;  ///< Empty for the defaults.
  double score = 0;        ///< Over the search's folds, so better than new data will give.
};

struct Tuning {
  Model model;  ///< Trained on all rows.
  TrainingPlan plan;
  ParameterList settings;  ///< The winner's, with the given choices: all that `train` needs for that model.
  Examples searched;
  Examples held_out;    ///< The rows that the search never saw.
  Evaluation winner;    ///< On those rows, when trained on the others.
  Evaluation defaults;  ///< Likewise.
  std::string metric;   ///< What the search measured.
  /// The winner's and the defaults' on the held-out rows, if Scores do not hold it.
  std::vector<double> metric_values;
  std::vector<Finalist> finalists;  ///< The best few, best first.
  std::size_t trials = 0;
  std::size_t fits = 0;
};

/// Whatever `choices` sets stays as it is. Splits as `examples` were loaded to be.
Tuning tune(const Examples& examples, const TrainingChoices& choices, const TuneOptions& options = {});

/// A JSON object that read_config() reads.
std::string config_text(const ParameterList& settings);

/// A row of headings, and then each score of the winner and of the defaults.
std::vector<std::vector<std::string>> comparison_rows(const Tuning& tuning);

/// The held-out scores of the winner and the defaults, and the settings, for people to read.
std::string text_report(const Tuning& tuning);

/// The winner's json_report(), with the keys that docs/tuning.md adds.
std::string json_report(const Tuning& tuning);

}  // namespace tussock
