// Prediction on the CPU, from raw feature values.
#pragma once

#include <mutex>
#include <optional>

#include "predict/complete_trees.h"
#include "predict/routed_trees.h"
#include "predict/walk.h"
#include "predict/walked_trees.h"

namespace tussock {

/// A checked request. See PredictOptions.
struct PredictionJob {
  MatrixView features;
  std::span<float> predictions;
  bool margins = false;
  std::span<const float> base_margins = {};
  int threads = 1;

  /// A forest's margin is its average.
  Link link(const Ensemble& ensemble) const {
    return margins && ensemble.link != Link::average ? Link::identity : ensemble.link;
  }
};

/// Throws unless there are none, or a finite one for each output of each row of boosted trees.
void check_base_margins(std::span<const float> margins, std::size_t rows, const Ensemble& ensemble);

/// Adds trees with scalar leaves to scores that have output k of a row at k * stride + row.
void add_trees(std::span<const Tree> trees, MatrixView features, float* scores, std::size_t stride,
               int threads);

/// An ensemble made ready for prediction. The ensemble outlives it.
class Predictor {
 public:
  explicit Predictor(const Ensemble& ensemble);

  const Ensemble& ensemble() const { return ensemble_; }
  std::size_t width(bool margins) const {
    return margins ? ensemble_.outputs() : linked_outputs(ensemble_.link, ensemble_.outputs());
  }
  void predict(PredictionJob job) const;
  void predict_row(std::span<const float> features, float* prediction) const;
  std::vector<std::uint32_t> leaves(MatrixView features, int threads) const;

 private:
  const RoutedTrees* routed() const;
  void add_all(const float* row, bool has_missing, float* sums) const;
  void route(const RoutedTrees& trees, const PredictionJob& job) const;
  void walk_by_tree(const PredictionJob& job) const;
  void walk_by_row(const PredictionJob& job) const;
  /// Returns where the row's sums are.
  float* start_row(const PredictionJob& job, std::size_t row) const;
  void finish_row(const PredictionJob& job, std::size_t row) const;

  const Ensemble& ensemble_;
  WalkedTrees walked_;
  std::optional<CompleteTrees> complete_;
  /// Made for the first batch, so that training, loading and single rows do not pay for it.
  mutable std::optional<RoutedTrees> routed_;
  mutable std::once_flag routed_once_;
};

}  // namespace tussock
