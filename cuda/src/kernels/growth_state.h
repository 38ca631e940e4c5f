// What boosting keeps on the device. Kernels hand work to each other through lists there, so the host
// launches the same series of kernels every round and never learns how large a node is.
//
// A batch of trees grows in steps: histograms, scan, decide, partition, plan. A step is a whole level of
// every tree, unless memory is short or max_leaves makes each split wait for the last.
#pragma once

#include "core/exact_sum.h"
#include "core/growth.h"
#include "kernels/binning.h"

namespace tussock::cuda {

/// What the host reads of each tree, beside its nodes.
struct TreeReport {
  Magnitudes magnitudes;
  std::uint32_t nodes = 0;
};

struct TreeState {
  Sums root;       ///< Of this process's rows, which are always counted.
  Sums all_roots;  ///< In lockstep, of all processes.
  std::uint64_t key = 0;
  bool wide = false;
  std::uint32_t frontier = 0;  ///< Nodes with a split worth making, whose rows are not yet partitioned.
  std::uint32_t families = 0;
  std::uint32_t examined = 0;  ///< The children of the families, or else the root.
  TreeRules rules;
};

struct NodeState {
  Sums sums;
  NodeLimits limits;
  ScanRules rules;
  std::uint64_t key = 0;
  std::uint32_t depth = 0;
  std::uint32_t begin = 0;  ///< Its rows are a range of the tree's row list for this depth.
  std::uint32_t own_rows = 0;
  std::uint32_t rows = 0;           ///< In all processes.
  std::uint32_t histogram = kNone;  ///< Where its running sums are stored, if they were worth keeping.
  std::uint32_t result = kNone;     ///< Where the scan leaves its candidates.
  BestSplit best = {};
  double gain = 0;
};

/// A node whose rows are being partitioned.
struct Family {
  std::uint32_t parent;
  std::uint64_t dealt;  ///< Rows placed so far: on the left in the high half, on the right in the low.
  std::uint64_t all_dealt = 0;  ///< In lockstep, by all processes.
};

/// One histogram to build from rows, and perhaps a sibling's to derive from it. Its number is also that of
/// its raw histogram, and half that of its first result.
struct HistogramJob {
  std::uint32_t tree;
  std::uint32_t built;
  std::uint32_t derived;
};

/// Some of a node's rows, as one block's task.
struct Chunk {
  std::uint32_t owner;  ///< A job, or a family counted over all trees.
  std::uint32_t begin;
  std::uint32_t rows;
};

struct Counters {
  std::uint32_t jobs = 0;
  std::uint32_t histogram_chunks = 0;
  std::uint32_t partition_chunks = 0;
  std::int32_t spare_histograms = 0;
  std::uint32_t unfinished = 0;  ///< Not 0 if some tree needs another step.
};

/// The sizes that the host's memory plan settles.
struct GrowthSizes {
  std::uint32_t rows = 0;  ///< This process's.
  std::uint32_t first_row = 0;
  std::uint32_t all_rows = 0;
  std::uint32_t most_nodes = 0;     ///< In a tree.
  std::uint32_t most_families = 0;  ///< In one step of a tree.
  std::uint32_t slots = 0;          ///< Bins in a histogram.
  std::uint32_t slices = 0;         ///< Blocks that share the scan of a histogram.
  std::uint32_t category_slices = 0;
  std::uint32_t chunk_rows = 0;  ///< For histograms.
  bool ordered = false;          ///< max_leaves can bind.
  /// Other processes hold other rows. Nodes are then handled one by one, so that all number them alike.
  bool lockstep = false;
};

/// Arrays by tree hold the batch's trees, and arrays by output hold all of the round's.
struct Growth {
  GrowthSettings settings;
  GrowthSizes sizes;
  Codes codes;
  GradientArrays arrays;
  std::uint32_t first_output = 0;
  std::uint32_t batch = 0;

  Span<std::uint32_t> round;
  Span<Counters> counters;
  Span<float> scores;        ///< By output.
  Span<TreeReport> reports;  ///< By output.
  Span<GrownNode> grown;     ///< By output.
  Span<CategoryList> lists;  ///< By output and node, if there are categorical features.
  Span<FeatureRule> feature_rules;
  Span<std::uint32_t> categorical;
  Span<TreeState> trees;
  Span<std::int64_t> all_row_bins;
  Span<std::uint32_t> all_rows;
  Span<NodeState> all_nodes;
  Span<std::uint32_t> all_frontiers;
  Span<Family> families;
  Span<HistogramJob> jobs;
  Span<Chunk> histogram_chunks;
  Span<Chunk> partition_chunks;
  Span<std::int64_t> raw_histograms;  ///< All zero between steps.
  Span<std::int64_t> stored_histograms;
  Span<std::uint32_t> spare_histograms;
  Span<BestSplit> results;
  Span<CategoryList> result_lists;

  /// A histogram has a plane of words for each of: G and H together, or apart if wide; and the row counts.
  TUSSOCK_INLINE std::uint32_t planes(bool wide) const {
    return (wide ? 2 : 1) + (settings.counts_rows() ? 1 : 0);
  }
  TUSSOCK_INLINE std::size_t histogram_words() const { return std::size_t{sizes.slots} * planes(true); }

  TUSSOCK_DEVICE Sums read_bin(Span<std::int64_t> histogram, bool wide, std::uint32_t slot) const {
    const auto word = [&](std::uint32_t plane) { return histogram.nth(plane, sizes.slots)[slot]; };
    Sums sums = wide ? Sums{word(0), word(1)} : Bin<false, false>{{word(0)}}.sums();
    if (settings.counts_rows()) sums.rows = word(planes(wide) - 1);
    return sums;
  }
  TUSSOCK_DEVICE void write_bin(Span<std::int64_t> histogram, bool wide, std::uint32_t slot,
                                const Sums& sums) const {
    const auto word = [&](std::uint32_t plane) -> std::int64_t& {
      return histogram.nth(plane, sizes.slots)[slot];
    };
    word(0) = wide ? sums.gradient : Bin<false, false>::from(sums).words[0];
    if (wide) word(1) = sums.hessian;
    if (settings.counts_rows()) word(planes(wide) - 1) = sums.rows;
  }

  /// The numeric slices, and then the categorical ones.
  TUSSOCK_DEVICE Span<BestSplit> results_of(std::uint32_t result) const {
    return results.nth(result, sizes.slices + sizes.category_slices);
  }
  TUSSOCK_DEVICE CategoryList& list_of(std::uint32_t output, std::uint32_t node) const {
    return lists.nth(output, sizes.most_nodes)[node];
  }
  TUSSOCK_DEVICE bool goes_left(std::uint32_t output, const GrownNode& split, std::uint32_t row) const {
    const std::uint32_t code = codes.at(row, split.feature);
    return split.categorical ? !list_of(output, split.bin).contains(code)
                             : split.left_codes(codes.features[split.feature].has_missing).contains(code);
  }

  TUSSOCK_DEVICE bool tree_uses(const TreeState& tree, std::uint32_t feature) const {
    return codes.features[feature].bins > 1 &&
           settings.features.rank_in_tree(tree.key, feature) < settings.features.per_tree;
  }
  /// For a feature that the tree uses.
  TUSSOCK_DEVICE bool node_scores(const TreeState& tree, const NodeState& node, std::uint32_t feature) const {
    const FeatureSampling& sampling = settings.features;
    return (feature_rules.size == 0 || node.limits.allows(feature, feature_rules[feature])) &&
           (!sampling.varies_within_tree() ||
            sampling.node_sees(tree.key, node.depth, node.key, sampling.rank_in_tree(tree.key, feature)));
  }

  TUSSOCK_DEVICE TreeReport& report(std::uint32_t tree) const { return reports[first_output + tree]; }
  TUSSOCK_DEVICE Span<GrownNode> grown_nodes(std::uint32_t tree) const {
    return grown.nth(first_output + tree, sizes.most_nodes);
  }
  TUSSOCK_DEVICE Span<NodeState> nodes(std::uint32_t tree) const {
    return all_nodes.nth(tree, sizes.most_nodes);
  }
  TUSSOCK_DEVICE Span<std::uint32_t> frontier(std::uint32_t tree) const {
    return all_frontiers.nth(tree, (sizes.most_nodes + 1) / 2);
  }
  /// A word for each row, or two if the tree is wide.
  TUSSOCK_DEVICE Span<std::int64_t> row_bins(std::uint32_t tree) const {
    return all_row_bins.nth(tree, 2 * std::size_t{sizes.rows});
  }
  /// Odd and even depths have a list each, so that a partition copies from one to the other.
  TUSSOCK_DEVICE Span<std::uint32_t> rows(std::uint32_t tree, std::uint32_t depth) const {
    return all_rows.nth(2 * tree + depth % 2, sizes.rows);
  }
  TUSSOCK_DEVICE std::uint64_t key_of_tree(std::uint32_t tree) const {
    return tree_key(settings.seed, std::uint64_t{round[0]} * reports.size + first_output + tree);
  }
  TUSSOCK_DEVICE Scale scale(std::uint32_t tree) const {
    return choose_scale(report(tree).magnitudes, settings.resolution, sizes.all_rows);
  }
  TUSSOCK_DEVICE bool may_split(std::uint32_t tree, const NodeState& node) const {
    return trees[tree].rules.may_split(node.sums, node.depth) && node.rows > 1;
  }
  TUSSOCK_DEVICE bool has_splittable_children(const NodeState& node) const {
    return node.depth + 1 < settings.max_depth;
  }
};

/// Makes the node a leaf with these sums.
TUSSOCK_DEVICE NodeState& add_node(const Growth& growth, std::uint32_t tree, std::uint32_t id,
                                   const Sums& sums, const NodeLimits& limits) {
  const TreeRules& rules = growth.trees[tree].rules;
  growth.grown_nodes(tree)[id] = rules.leaf(sums, limits);
  return growth.nodes(tree)[id] = {.sums = sums, .limits = limits, .rules = rules.scan(sums, limits)};
}

/// For kernels with a block for each tree, or in lockstep one block for all.
template <class Block, class Visit>
TUSSOCK_DEVICE void for_each_tree(Block& block, const Growth& growth, const Visit& visit) {
  for (std::uint32_t tree = block.index(); tree < growth.batch; tree += block.count()) visit(tree);
}

/// As for_each_in_block(), but in lockstep the items take their turns in order.
template <class Block, class Visit>
TUSSOCK_DEVICE void for_each_node(Block& block, const Growth& growth, std::uint32_t count,
                                  const Visit& visit) {
  const std::uint32_t step = growth.sizes.lockstep ? 1 : block.threads();
  for (std::uint32_t item = block.thread() < step ? block.thread() : count; item < count; item += step)
    visit(item);
}

/// Appends a node's rows to a list of chunks.
template <class Block>
TUSSOCK_DEVICE void add_chunks(Block& block, Span<Chunk> chunks, std::uint32_t& count, Chunk whole,
                               std::uint32_t chunk_rows) {
  std::uint32_t place = block.atomic_add(count, ceil_divide(whole.rows, chunk_rows));
  for (std::uint32_t done = 0; done < whole.rows; done += chunk_rows) {
    chunks[place++] = {whole.owner, whole.begin + done, smaller(chunk_rows, whole.rows - done)};
  }
}

/// For kernels in which each tree of the batch has an equal share of the grid, and its threads visit its
/// rows.
struct TreeShare {
  std::uint32_t tree;
  std::uint32_t first_row;
  std::uint32_t step;

  template <class Block>
  TUSSOCK_DEVICE TreeShare(const Block& block, std::uint32_t trees)
      : tree(block.index() % trees),
        first_row(block.index() / trees * block.threads() + block.thread()),
        step(block.count() / trees * block.threads()) {}
};

}  // namespace tussock::cuda
