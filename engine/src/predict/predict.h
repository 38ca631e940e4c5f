// Prediction on the CPU, from raw feature values.
#pragma once

#include "tussock/matrix.h"
#include "tussock/tree.h"

namespace tussock {

/// Adds each row's leaf, which must be a scalar, to scores[row].
void add_tree(const Tree& tree, MatrixView features, float* scores);

/// Adds the leaf of each of `rows` to that row of `sums`.
void add_tree_to_rows(const Tree& tree, MatrixView features, std::span<const std::uint32_t> rows,
                      Matrix& sums);

/// An ensemble made ready for prediction. The ensemble outlives it.
class Predictor {
 public:
  explicit Predictor(const Ensemble& ensemble) : ensemble_(ensemble) {}

  const Ensemble& ensemble() const { return ensemble_; }
  std::size_t width() const;
  void predict(MatrixView features, float* predictions, int threads) const;
  void predict_row(const float* features, float* prediction) const;

 private:
  const Ensemble& ensemble_;
};

}  // namespace tussock
