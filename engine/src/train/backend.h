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
#include "data/bin_store.h"
#include "data/buffer.h"
#include "parallel/processes.h"
#include "tussock/train.h"

namespace tussock {

/// Output k of a row is at k * stride + row.
struct SuppliedArrays {
  const float* scores;
  float* gradients;
  float* hessians;
  std::size_t stride;
};

/// Computes the derivatives of Loss::supplied on the host, before weights.
using SuppliedObjective = std::function<void(const SuppliedArrays&)>;

struct LossPlan {
  Loss loss = Loss::squared_error;
  Link link = Link::identity;
  float shape = 0;  ///< As in GradientArrays.
  std::vector<float> quantiles = {};
  SuppliedObjective supplied = {};
  std::vector<float> base_scores = {};  ///< One for each output; a round grows that many trees.
  double max_delta_step = 0;
  Resolution resolution = {};
};

/// Checked inputs: labels are encoded, class weights are applied, and no weight is zero.
struct BoostingJob {
  Dataset data;
  std::vector<Dataset> validation;  ///< Those that `metric` scores, for a back end that would rather do it.
  Cuts cuts;
  LossPlan loss;
  RowMetric metric;
  std::vector<FeatureRule> feature_rules;  ///< Empty without constraints.
  GrowthSettings growth;
  int first_round;
  int threads;
  BinStore bins;
  /// `data` is this process's part. A back end sums what it derives from rows over all `processes`, numbers
  /// rows from share.first, and decides nothing else by its own rows, threads or memory.
  Processes processes;
  RowShare share;
  double total_weight;
  /// For a back end to call if it will not read the training features again. It may be empty.
  std::function<void()> on_binned = {};

  std::size_t outputs() const { return loss.base_scores.size(); }
  std::uint64_t key_of_tree(int round, std::size_t output) const {
    return tree_key(growth.seed, round * outputs() + output);
  }
};

/// Copies rows so that column k of a row is at k * stride + row.
Buffer<float> by_output(MatrixView rows, std::size_t stride);

/// The scores that the rows start from, in the form of by_output().
Buffer<float> initial_scores(const Dataset& data, std::span<const float> base_scores, std::size_t stride);

inline MatrixView label_matrix(const Dataset& data) {
  return {data.labels.data(), data.features.rows, data.targets()};
}

/// Raises each process's peaks to those of all.
void combine_peaks(std::span<Magnitudes> magnitudes, const Processes& processes);
/// Replaces each process's coarse sums by those of all.
void combine_coarse_sums(std::span<Magnitudes> magnitudes, const Processes& processes);

struct Round {
  std::vector<Tree> trees;  ///< One for each output; none if has_diverged() held for any of them.
  /// For each validation set, this process's sum of weight * RowMetric::term() after this round. If there are
  /// none, the caller scores the sets.
  std::vector<ExactSum> metric_sums = {};
};

class BoostingSession {
 public:
  virtual ~BoostingSession() = default;
  /// Computes gradients, grows the trees, and adds them to the scores. Rounds are asked for in order, from
  /// BoostingJob::first_round.
  virtual Round grow_round(int round) = 0;
};

struct ForestJob;
struct PredictionJob;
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
  virtual void predict(const Predictor& predictor, const PredictionJob& job) const = 0;
  /// Throws a usage Error unless the back end has a device.
  virtual const DeviceReader& device_reader() const = 0;
};

/// A limit that a parameter gives as 0 for none.
inline std::uint32_t limit_or_none(int value) { return value == 0 ? kUnlimited : value; }

/// Rounded down, but at least 1. The nudge keeps 0.29 of 100 from becoming 28.
inline std::uint32_t share_of(double fraction, std::uint32_t count) {
  return larger(1U, static_cast<std::uint32_t>(fraction * count * (1 + 1e-12)));
}

/// The categories, in ascending order, that a categorical split sends right.
using CategoriesOf = std::function<std::vector<std::uint32_t>(const GrownNode&)>;

/// For boosting's splits, whose bins are places in `lists`.
CategoriesOf categories_in(std::span<const CategoryList> lists, const Cuts& cuts);

/// Puts grown nodes in the model's order, with thresholds in place of bins. A leaf's feature becomes its
/// index.
Tree assemble_tree(std::span<const GrownNode> grown, const Cuts& cuts, std::uint32_t output,
                   const CategoriesOf& categories_of);

}  // namespace tussock
