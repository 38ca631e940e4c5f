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

struct Evaluation {
  std::vector<std::string> classes = {};
  std::string split = "none";
  FoldOptions fold_options = {};  ///< With the number of folds that was used.
  std::size_t rows = 0;
  Scores scores = {};                ///< Combined over the repeats.
  std::vector<Scores> repeats = {};  ///< Each on the held-out predictions of all its folds together.
  std::vector<Scores> folds = {};    ///< Repeat by repeat. Empty for a trained model.
};

/// Splits as `examples` were loaded to be, seeded by the plan. The result does not depend on threads.
Evaluation cross_validate(const Examples& examples, const TrainingPlan& plan, const FoldOptions& folds = {},
                          const FitOptions& options = {});

Evaluation evaluate_model(const Model& model, const Examples& examples, const TrainingPlan& plan);

/// The scores, a table of classes and the confusion matrix, for people to read.
std::string text_report(const Evaluation& evaluation);

/// One JSON object, with the keys that docs/command-line.md lists.
std::string json_report(const Evaluation& evaluation);

}  // namespace tussock
