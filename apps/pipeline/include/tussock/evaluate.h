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
  double test_size = 0;  ///< If above 0, each repeat holds out this share once, instead of making folds.
};

/// Throws a usage Error naming the option that is out of range.
void check_fold_options(const FoldOptions& options);

/// The scores of one recording or band of speeds, over the repeats that held any of it out.
struct Slice {
  std::string name;
  double support = 0;  ///< Windows, summed over the repeats.
  double accuracy = 0;
  double balanced_accuracy = 0;
  double lowest_accuracy = 0;
  double highest_accuracy = 0;
};

struct Evaluation {
  std::vector<std::string> classes = {};
  std::string split = "none";
  FoldOptions fold_options = {};  ///< With the number of folds that was used.
  std::size_t rows = 0;
  Scores scores = {};                   ///< Combined over the repeats.
  std::vector<Scores> repeats = {};     ///< Each on the held-out predictions of all its folds together.
  std::vector<Scores> folds = {};       ///< Repeat by repeat. Empty for a trained model.
  std::vector<Slice> recordings = {};   ///< For signals, by name.
  std::vector<Slice> speed_bands = {};  ///< For signals with a named speed, slowest first.
};

/// Splits as `examples` were loaded to be, seeded by the plan. The result does not depend on threads.
Evaluation cross_validate(const Examples& examples, const TrainingPlan& plan, const FoldOptions& folds = {},
                          const FitOptions& options = {});

Evaluation evaluate_model(const Model& model, const Examples& examples, const TrainingPlan& plan);

/// Scores FitOptions::out_of_bag. Rows without a prediction do not count; throws a data Error if that is all.
Evaluation evaluate_out_of_bag(const Examples& examples, const Matrix& predictions);

/// The scores, the confusion matrix, and tables of classes, speeds and the worst recordings, for people to
/// read.
std::string text_report(const Evaluation& evaluation);

/// One JSON object, with the keys that docs/command-line.md lists.
std::string json_report(const Evaluation& evaluation);

}  // namespace tussock
