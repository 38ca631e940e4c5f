// The seam between what to compute and where. Parameters, labels, cuts, early stopping and the model are
// handled once, above it. A back end owns the binned rows, scores and gradients, and is asked for a whole
// round at a time, so a GPU need not return to the host in between. Everything that a round derives from
// rows (peaks, histograms, row counts, metrics) is an integer maximum or sum, which processes that each hold
// some of the rows can combine exactly.
#pragma once

#include <memory>
#include <vector>

#include "core/exact_sum.h"
#include "core/growth.h"
#include "core/metric_terms.h"
#include "data/cuts.h"
#include "tussock/train.h"

namespace tussock {

/// Checked inputs: labels are encoded, class weights are applied, and no weight is zero.
struct BoostingJob {
  Dataset data;
  std::vector<Dataset> validation;
  Cuts cuts;
  Loss loss;
  std::vector<float> base_scores;  ///< One for each output; a round grows that many trees.
  MetricTerm metric;
  GrowthSettings growth;
  int threads;

  std::size_t outputs() const { return base_scores.size(); }
  std::uint64_t key_of_tree(int round, std::size_t output) const {
    return tree_key(growth.seed, round * outputs() + output);
  }
};

struct Round {
  std::vector<Tree> trees;  ///< One for each output; none if has_diverged() held for any of them.
  /// For each validation set, the sum of weight * metric_term() after this round.
  std::vector<ExactSum> metric_sums;
};

class BoostingSession {
 public:
  virtual ~BoostingSession() = default;
  /// Computes gradients, grows the trees, and adds them to the training and validation scores.
  /// Rounds are asked for in order, from 0.
  virtual Round grow_round(int round) = 0;
};

struct ForestJob;
class Predictor;

/// Told, on the calling thread, how many trees are finished. It may throw.
using TreeCounter = std::function<void(int)>;

class Backend {
 public:
  virtual ~Backend() = default;
  /// The job outlives the session.
  virtual std::unique_ptr<BoostingSession> start_boosting(const BoostingJob& job) const = 0;
  /// Finds splits for a CartBuilder of each tree.
  virtual std::vector<Tree> grow_forest(const ForestJob& job, const TreeCounter& count) const = 0;
  virtual void predict(const Predictor& predictor, MatrixView features, std::span<float> predictions,
                       int threads) const = 0;
  /// Throws a usage Error unless the back end has a device.
  virtual const DeviceReader& device_reader() const = 0;
};

/// A limit that a parameter gives as 0 for none.
inline std::uint32_t limit_or_none(int value) { return value == 0 ? kUnlimited : value; }

/// Rounded down, but at least 1. The nudge keeps 0.29 of 100 from becoming 28.
inline std::uint32_t share_of(double fraction, std::uint32_t count) {
  return larger(1U, static_cast<std::uint32_t>(fraction * count * (1 + 1e-12)));
}

/// Puts grown nodes in the model's order, with thresholds in place of bins. A leaf's feature becomes its
/// index.
Tree assemble_tree(std::span<const GrownNode> grown, const Cuts& cuts, std::uint32_t output);

}  // namespace tussock
