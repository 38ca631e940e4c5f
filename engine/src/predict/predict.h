// Prediction on the CPU, from raw feature values.
#pragma once

#include <mutex>
#include <optional>

#include "predict/routed_trees.h"
#include "predict/walked_trees.h"

namespace tussock {

/// An ensemble made ready for prediction. The ensemble outlives it.
class Predictor {
 public:
  explicit Predictor(const Ensemble& ensemble);

  const Ensemble& ensemble() const { return ensemble_; }
  std::size_t width() const;
  void predict(MatrixView features, float* predictions, int threads) const;
  void predict_row(std::span<const float> features, float* prediction) const;

 private:
  void route(MatrixView features, float* predictions, int threads) const;
  void walk(MatrixView features, float* predictions, int threads) const;
  void link(float* sums) const;

  const Ensemble& ensemble_;
  WalkedTrees walked_;
  bool can_route_;
  /// Made for the first batch, so that training, loading and single rows do not pay for it.
  mutable std::optional<RoutedTrees> routed_;
  mutable std::once_flag routed_once_;
};

}  // namespace tussock
