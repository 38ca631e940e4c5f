// How good predictions are. The definitions are scikit-learn's.
#pragma once

#include <span>
#include <vector>

#include "tussock/matrix.h"

namespace tussock {

/// A ratio with nothing to divide by is 0.
struct ClassScores {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double support = 0;  ///< The count, or weight, of the rows that truly are of this class.
};

constexpr std::size_t kRankedRows = 10;

struct Scores {
  double accuracy = 0;
  double balanced_accuracy = 0;  ///< Mean recall of the classes that have rows.
  double macro_f1 = 0;           ///< Mean F1 of the classes that have rows or are predicted.
  double log_loss = 0;
  std::vector<ClassScores> per_class = {};          ///< Empty for regression.
  std::vector<std::vector<double>> confusion = {};  ///< [true class][predicted class]

  double rmse = 0;
  double mae = 0;
  double r2 = 0;

  bool ranked = false;  ///< Then these two, of the top kRankedRows, take the place of those three.
  double ndcg = 0;
  double mean_average_precision = 0;
};

/// The first of the most probable classes.
std::size_t likeliest_class(std::span<const float> probabilities);

/// `predictions` has a column for each class, or one column for regression. `weights` may be empty.
Scores score(const Matrix& predictions, std::span<const float> labels, std::span<const float> weights = {});

/// Rates and losses are averaged; support and confusion are summed. `repeats` must not be empty.
Scores combine_scores(std::span<const Scores> repeats);

}  // namespace tussock
