#include "boosting_plan.h"

#include <algorithm>

namespace tussock::cuda {
namespace {

/// Holds 32 features of 256 narrow bins, which is one sector of a row's codes.
constexpr std::size_t kMostTileBytes = std::size_t{64} << 10;
constexpr std::uint32_t kMostTileWords = 32;
constexpr std::size_t kMostHistogramBytes = std::size_t{1} << 30;
constexpr std::uint32_t kMostNodesAtOnce = 4096;
constexpr std::uint32_t kMostSlices = 32;
/// Fewer rows than this would not pay for clearing and flushing a tile.
constexpr std::size_t kLeastChunkRows = 2048;
constexpr std::size_t kRootTasksPerProcessor = 4;

/// 2^depth, or `limit` if that is less.
std::uint32_t nodes_at_depth(std::uint32_t depth, std::uint32_t limit) {
  return depth < 31 ? std::min(1U << depth, limit) : limit;
}

}  // namespace

BoostingPlan::BoostingPlan(const BoostingJob& job, const Limits& limits, std::size_t usable_bytes)
    : features(job.data.features, job.cuts, usable_bytes),
      batch_trees(job.outputs()),
      validation(job.validation.size()),
      job_(job),
      limits_(limits) {
  const auto rows = static_cast<std::uint32_t>(job.share.all);
  const std::uint32_t possible_leaves =
      nodes_at_depth(job.growth.max_depth, std::max(rows / job.growth.min_samples_leaf, 1U));
  for (const Dataset& set : job.validation) validation_rows.emplace_back(set.features);
  for (std::uint32_t feature = 0; feature < job.cuts.size(); ++feature) {
    if (job.cuts[feature].categorical) categorical.push_back(feature);
  }
  growth.settings = job.growth;
  growth.sizes = {
      .rows = static_cast<std::uint32_t>(job.data.features.rows),
      .first_row = static_cast<std::uint32_t>(job.share.first),
      .all_rows = rows,
      .most_nodes = 2 * std::min(possible_leaves, job.growth.max_leaves) - 1,
      .slots = features.slots(),
      .slices = std::min(kMostSlices, ceil_divide(job.growth.features.all, ScanHistograms::kThreads / kWarp)),
      .category_slices = std::min<std::uint32_t>(kMostSlices, categorical.size()),
      .ordered = job.growth.max_leaves < possible_leaves,
      .lockstep = job.processes.are_several()};
  if (!job.data.features.is_sparse()) {
    narrow_tiles = make_tiles(false);
    wide_tiles = make_tiles(true);
  }
  nodes_at_once_ = std::min(kMostNodesAtOnce, growth.sizes.ordered ? most_leaves() : widest_step());
  set_batch_sizes();
  // Processes must settle on the same batches.
  while (job.processes.any(histogram_bytes() > kMostHistogramBytes || bytes() > usable_bytes) &&
         (batch_trees > 1 || nodes_at_once_ > 0)) {
    // Halves whichever takes more memory: the histograms of a tree, or the trees with their rows.
    const bool histograms_dominate = job.processes.any(2 * histogram_bytes() > bytes()) && nodes_at_once_ > 1;
    if (batch_trees > 1 && !histograms_dominate) {
      batch_trees = ceil_divide(batch_trees, 2U);
    } else {
      nodes_at_once_ /= 2;
    }
    set_batch_sizes();
  }
}

/// The last level of splits needs no partition.
std::uint32_t BoostingPlan::widest_step() const {
  return nodes_at_depth(std::max(job_.growth.max_depth, 2U) - 2, std::max(most_leaves() / 2, 1U));
}

/// Nodes that a narrow step leaves waiting keep their histograms too.
std::uint32_t BoostingPlan::stored_per_tree() const {
  return growth.sizes.ordered || nodes_at_once_ == widest_step() ? nodes_at_once_ : 4 * nodes_at_once_;
}

std::size_t BoostingPlan::histogram_bytes() const {
  return std::size_t{batch_trees} * (2 * growth.sizes.most_families + stored_per_tree()) *
         growth.histogram_words() * sizeof(std::int64_t);
}

void BoostingPlan::set_batch_sizes() {
  GrowthSizes& sizes = growth.sizes;
  sizes.most_families = sizes.ordered ? 1 : std::max(nodes_at_once_, 1U);
  if (job_.data.features.is_sparse()) {
    sizes.chunk_rows = std::max(kUsualThreads, sizes.rows / PartitionRows::kMostChunks);
    return;
  }
  const std::size_t root_work = std::size_t{sizes.rows} * batch_trees * narrow_tiles.size();
  sizes.chunk_rows = std::min<std::size_t>(
      std::max(sizes.rows, 1U),
      std::max(kLeastChunkRows, ceil_divide(root_work, kRootTasksPerProcessor * limits_.processors)));
}

std::size_t BoostingPlan::most_steps() const {
  const std::size_t splits = most_leaves() - 1;
  if (growth.sizes.ordered) return splits;
  // A step either is full, or takes the whole frontier and so moves on by a level.
  const std::size_t full_steps =
      growth.sizes.most_families < widest_step() ? splits / growth.sizes.most_families : 0;
  return std::min(splits, job_.growth.max_depth + full_steps);
}

Grid BoostingPlan::histogram_grid() const {
  const std::uint32_t threads = std::min(BuildHistograms::kMostThreads, limits_.threads_per_block);
  return {limits_.processors * std::size_t{std::max(limits_.threads_per_processor / threads, 1U)}, threads,
          std::min(kMostTileBytes, limits_.shared_bytes_per_block)};
}

/// Packs whole words of codes into tiles. A word with more bins than a tile holds is spread over several.
std::vector<Tile> BoostingPlan::make_tiles(bool wide) const {
  const std::uint32_t capacity =
      histogram_grid().shared_bytes / sizeof(std::uint32_t) / shared_planes(wide, job_.growth.counts_rows());
  const std::span<const FeatureBins> bins = features.bins();
  const std::uint32_t per_word = features.codes().per_word();
  const auto slot_at = [&](std::size_t word) {
    return word * per_word < bins.size() ? bins[word * per_word].first_slot : features.slots();
  };
  std::vector<Tile> tiles;
  for (std::uint32_t word = 0, end = 1; word * per_word < bins.size(); word = end++) {
    while (end * per_word < bins.size() && end - word < kMostTileWords &&
           slot_at(end + 1) - slot_at(word) <= capacity)
      ++end;
    for (std::uint32_t slot = slot_at(word); slot < slot_at(end); slot += capacity) {
      tiles.push_back({word, end - word, slot, std::min(capacity, slot_at(end) - slot)});
    }
  }
  return tiles;
}

void BoostingPlan::carve_report(Arena& arena) {
  arena.carve(growth.reports, job_.outputs());
  arena.carve(metric_buckets, job_.validation.size() * ExactSum::kBuckets);
  arena.carve(growth.grown, job_.outputs() * growth.sizes.most_nodes);
  arena.carve(growth.lists, categorical.empty() ? 0 : growth.grown.size);
}

void BoostingPlan::carve_rows(Arena& arena) {
  const std::size_t rows = growth.sizes.rows;
  const std::size_t outputs = job_.outputs();
  arena.carve(labels, rows * job_.data.targets());
  arena.carve(weights, job_.data.weights.empty() ? 0 : rows);
  arena.carve(growth.scores, outputs * rows);
  arena.carve(gradients, outputs * rows);
  arena.carve(hessians, outputs * rows);
  arena.carve(quantiles, job_.loss.quantiles.size());
  arena.carve(metric_quantiles, job_.metric.kind == Metric::quantile ? outputs : 0);
  arena.carve(residual_scales, follows_residuals(job_.loss.loss) ? outputs : 0);
  arena.carve(residual_buckets, residual_scales.size * ExactSum::kBuckets);
  growth.arrays = {job_.loss.loss,
                   job_.loss.shape,
                   static_cast<int>(outputs),
                   rows,
                   job_.data.targets() > 1 ? rows : 0,
                   growth.scores.data,
                   labels.data,
                   weights.size == 0 ? nullptr : weights.data,
                   quantiles.data,
                   residual_scales.data,
                   gradients.data,
                   hessians.data};
  for (std::size_t at = 0; at < validation.size(); ++at) {
    const MatrixView given = job_.validation[at].features;
    validation_rows[at].carve(arena);
    arena.carve(validation[at].labels, job_.validation[at].labels.size());
    arena.carve(validation[at].weights, job_.validation[at].weights.size());
    arena.carve(validation[at].scores, outputs * given.rows);
  }
}

void BoostingPlan::carve_batch(Arena& arena) {
  const GrowthSizes& sizes = growth.sizes;
  const std::size_t trees = batch_trees;
  const std::size_t jobs = 2 * trees * sizes.most_families;
  arena.carve(growth.trees, trees);
  arena.carve(growth.all_row_bins, 2 * trees * sizes.rows);
  arena.carve(growth.all_rows, 2 * trees * sizes.rows);
  arena.carve(growth.all_nodes, trees * sizes.most_nodes);
  arena.carve(growth.all_frontiers, trees * most_leaves());
  arena.carve(growth.families, trees * sizes.most_families);
  arena.carve(growth.jobs, jobs);
  arena.carve(growth.histogram_chunks, jobs + trees * (sizes.rows / sizes.chunk_rows));
  arena.carve(growth.partition_chunks, jobs + trees * (sizes.rows / PartitionRows::kLeastChunkRows));
  arena.carve(growth.results, 2 * jobs * (sizes.slices + sizes.category_slices));
  arena.carve(growth.result_lists, 2 * jobs * sizes.category_slices);
  arena.carve(growth.raw_histograms, jobs * growth.histogram_words());
  arena.carve(growth.spare_histograms, trees * stored_per_tree());
  arena.carve(growth.stored_histograms, trees * stored_per_tree() * growth.histogram_words());
}

void BoostingPlan::carve(Arena& arena) {
  features.carve(arena);
  arena.carve(growth.round, 1);
  arena.carve(growth.counters, 1);
  arena.carve(growth.feature_rules, job_.feature_rules.size());
  arena.carve(growth.categorical, categorical.size());
  arena.carve(device_narrow_tiles, narrow_tiles.size());
  arena.carve(device_wide_tiles, wide_tiles.size());
  carve_report(arena);
  carve_rows(arena);
  carve_batch(arena);
}

std::size_t BoostingPlan::bytes() {
  return bytes_for([this](Arena& arena) { carve(arena); });
}

}  // namespace tussock::cuda
