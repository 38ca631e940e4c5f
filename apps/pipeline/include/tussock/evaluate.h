// Scores a way of training on rows that it has not seen, or a model that is already trained.
#pragma once

#include <string>
#include <vector>

#include "tussock/fit.h"
#include "tussock/scores.h"

namespace tussock {

struct FoldOptions {
  int folds = 0;  ///< 0 is five, or as many as there are units if that is fewer.
  int repeats = 1;
  double test_size = 0;   ///< If above 0, each repeat holds out this share once, instead of making folds.
  bool diagnose = false;  ///< Also fills Evaluation::diagnoses, which takes time and changes no score.
};

/// Throws a usage Error naming the option that is out of range.
void check_fold_options(const FoldOptions& options);

/// Each row's part in one repeat of cross_validate() with that seed. Part `k` is held out in fold `k`; with a
/// test size, part 0 is held out and part 1 trains. Throws as cross_validate() does if the rows cannot be
/// split.
std::vector<std::uint32_t> deal_rows(const Examples& examples, const FoldOptions& folds, std::int64_t seed,
                                     std::size_t repeat = 0);

/// Whether that many fits are quicker at once, on a thread each, than in turn on all of the plan's threads.
bool trains_side_by_side(const Examples& examples, const TrainingPlan& plan, int fits);

/// The rows that were held out in one repeat or fold, and what was predicted for each.
struct HeldOut {
  std::vector<std::size_t> rows = {};
  Matrix predictions = {};

  void append(std::size_t row, std::span<const float> prediction) {
    rows.push_back(row);
    predictions.rows = rows.size();
    predictions.columns = prediction.size();
    predictions.values.insert(predictions.values.end(), prediction.begin(), prediction.end());
  }
  void append(const HeldOut& more) {
    for (std::size_t at = 0; at < more.rows.size(); ++at) append(more.rows[at], more.predictions.row(at));
  }
};

/// The scores of one recording or band of speeds, over the repeats that held any of it out.
struct Slice {
  std::string name;
  double support = 0;  ///< Windows, summed over the repeats.
  double accuracy = 0;
  double balanced_accuracy = 0;
  double lowest_accuracy = 0;
  double highest_accuracy = 0;
  double speed = 0;  ///< Of a band: the round speed that it is centred on.
};

/// How well a model does with only its first rounds or trees, on a sample of the rows.
struct LearningCurve {
  std::string metric = {};
  bool of_forest = false;
  std::vector<double> rounds = {};
  std::vector<double> held_out = {};
  std::vector<double> training = {};  ///< Empty if the training rows are not known.
};

/// What the page shows of one model, beyond its predictions.
struct Diagnosis {
  LearningCurve curve = {};
  std::vector<double> importances = {};
  // For the adaptive recipe: what each ensemble predicts by itself, and where the model switches.
  HeldOut full = {};
  HeldOut partial = {};
  std::optional<double> critical_speed = {};
};

struct Evaluation {
  std::vector<std::string> classes = {};
  std::string split = "none";
  FoldOptions fold_options = {};  ///< With the number of folds that was used.
  std::size_t rows = 0;
  Scores scores = {};                     ///< Combined over the repeats.
  std::vector<Scores> repeats = {};       ///< Each on the held-out predictions of all its folds together.
  std::vector<Scores> folds = {};         ///< Repeat by repeat. Empty for a trained model.
  std::vector<Slice> recordings = {};     ///< For signals, by name.
  std::vector<Slice> speed_bands = {};    ///< For signals with a named speed, slowest first.
  HeldOut held_out = {};                  ///< Of the first repeat.
  std::vector<Diagnosis> diagnoses = {};  ///< If asked for: one for each fold of the first repeat.
};

/// Splits as `examples` were loaded to be, seeded by the plan. The result does not depend on threads.
Evaluation cross_validate(const Examples& examples, const TrainingPlan& plan, const FoldOptions& folds = {},
                          const FitOptions& options = {});

/// False for amounts unless the model predicts one for each target, which one of several quantiles does not.
bool can_score(const Model& model, const Examples& examples);

Evaluation evaluate_model(const Model& model, const Examples& examples, const TrainingPlan& plan);

/// As evaluate_model(), with a diagnosis. `training` is what the model was trained on, or null.
Evaluation diagnose_model(const Model& model, const Examples& examples, const TrainingPlan& plan,
                          const Examples* training = nullptr);

/// Scores FitOptions::out_of_bag. Rows without a prediction do not count; throws a data Error if that is all.
Evaluation evaluate_out_of_bag(const Examples& examples, const Matrix& predictions);

/// The scores, the confusion matrix, and tables of classes, speeds and the worst recordings, for people to
/// read.
std::string text_report(const Evaluation& evaluation);

/// One JSON object, with the keys that docs/command-line.md lists.
std::string json_report(const Evaluation& evaluation);

}  // namespace tussock
