#pragma once

#include "feature_stream.h"
#include "train/backend.h"

namespace tussock::cuda {

/// Boosting's arrays on the device, and the batches that make them fit. It reads no row of the job.
class BoostingPlan {
 public:
  /// Settles on the least that it can work with if nothing fits.
  BoostingPlan(const BoostingJob& job, const Limits& limits, std::size_t usable_bytes);

  void carve(Arena& arena);
  std::size_t bytes();

  /// No batch of trees needs more steps.
  std::size_t most_steps() const;
  Grid histogram_grid() const;

  CodedFeatures features;
  std::vector<Tile> narrow_tiles;
  std::vector<Tile> wide_tiles;
  std::vector<std::uint32_t> categorical;
  std::uint32_t batch_trees;

  // Set by carve(). Growth::reports, the metric buckets, Growth::grown and Growth::lists are adjacent, for
  // one download.
  Growth growth = {};
  Span<std::int64_t> metric_buckets;
  Span<std::int64_t> residual_buckets;
  Span<float> residual_scales;
  Span<float> quantiles;
  Span<float> metric_quantiles;
  Span<float> gradients;
  Span<float> hessians;
  Span<float> labels;
  Span<float> weights;
  Span<Tile> device_narrow_tiles;
  Span<Tile> device_wide_tiles;
  std::vector<ValidationSet> validation;
  std::vector<StagedRows> validation_rows;

 private:
  std::uint32_t most_leaves() const { return (growth.sizes.most_nodes + 1) / 2; }
  std::uint32_t widest_step() const;
  std::uint32_t stored_per_tree() const;
  std::size_t histogram_bytes() const;
  std::vector<Tile> make_tiles(bool wide) const;
  void set_batch_sizes();
  void carve_report(Arena& arena);
  void carve_rows(Arena& arena);
  void carve_batch(Arena& arena);

  const BoostingJob& job_;
  Limits limits_;
  std::uint32_t nodes_at_once_;  ///< In each tree, those that can have a histogram. With 0 none is stored.
};

}  // namespace tussock::cuda
