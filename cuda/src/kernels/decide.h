// The per-node work, with a block for each tree: accept or refuse each node's best split, give the children
// their leaf values, and choose the nodes whose rows the step partitions.
#pragma once

#include "kernels/partition.h"

namespace tussock::cuda {

struct DecideSplits {
  static constexpr const char* kName = "decide";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void release(Block& block, const NodeState& node) const {
    if (node.histogram == kNone) return;
    growth.spare_histograms[block.atomic_add(growth.counters[0].spare_histograms, 1)] = node.histogram;
  }

  TUSSOCK_DEVICE bool has_all_leaves(std::uint32_t tree) const {
    return growth.sizes.ordered && (growth.report(tree).nodes + 1) / 2 >= growth.settings.max_leaves;
  }

  /// Records the split, and returns whether one of the children may split in turn.
  template <class Block>
  TUSSOCK_DEVICE bool split(Block& block, std::uint32_t tree, std::uint32_t id) const {
    const TreeRules& rules = growth.trees[tree].rules;
    const NodeState& parent = growth.nodes(tree)[id];
    const std::uint32_t first_child = block.atomic_add(growth.report(tree).nodes, 2U);
    const std::uint32_t feature = parent.best.candidate.feature;
    const auto add_child = [&](std::uint32_t child, const Sums& sums, Draw side) {
      const NodeLimits limits =
          growth.feature_rules.size == 0
              ? parent.limits
              : rules.child_limits(parent.sums, parent.limits, parent.best, growth.feature_rules[feature],
                                   side == Draw::left_child);
      NodeState& node = add_node(growth, tree, child, sums, limits);
      node.key = key_for(parent.key, side);
      node.depth = parent.depth + 1;
      return rules.may_split(sums, parent.depth + 1);
    };
    const Sums left = parent.best.left;
    const Sums right = parent.sums - left;
    const bool left_goes_on = add_child(first_child, left, Draw::left_child);
    const bool right_goes_on = add_child(first_child + 1, right, Draw::right_child);
    GrownNode& grown = growth.grown_nodes(tree)[id];
    record_split(grown, parent.best.candidate, left.hessian > right.hessian, parent.gain, first_child);
    if (growth.codes.features[feature].categorical) {
      grown.categorical = true;
      grown.bin = id;
      growth.list_of(growth.first_output + tree, id)
          .add_missing(grown, growth.codes.features[feature].has_missing);
    }
    return (left_goes_on || right_goes_on) && !has_all_leaves(tree);
  }

  template <class Block>
  TUSSOCK_DEVICE void examine(Block& block, std::uint32_t tree, std::uint32_t id) const {
    TreeState& state = growth.trees[tree];
    NodeState& node = growth.nodes(tree)[id];
    BestSplit best;
    std::uint32_t winner = 0;
    const Span<BestSplit> results = node.result == kNone ? Span<BestSplit>() : growth.results_of(node.result);
    for (std::uint32_t slice = 0; slice < results.size; ++slice) {
      if (!is_better(results[slice].candidate, best.candidate)) continue;
      best = results[slice];
      winner = slice;
    }
    node.best = best;
    if (winner >= growth.sizes.slices) {
      growth.list_of(growth.first_output + tree, id) =
          growth.result_lists.nth(node.result, growth.sizes.category_slices)[winner - growth.sizes.slices];
    }
    if (best.candidate.exists())
      node.gain = state.rules.accepted_gain(best.left, node.sums, node.rows, node.limits);
    if (node.gain == 0 || (!growth.sizes.ordered && !split(block, tree, id))) return release(block, node);
    growth.frontier(tree)[block.atomic_add(state.frontier, 1U)] = id;
  }

  template <class Block>
  TUSSOCK_DEVICE void add_family(Block& block, std::uint32_t tree, std::uint32_t at, std::uint32_t id) const {
    const NodeState& node = growth.nodes(tree)[id];
    const std::uint32_t family = tree * growth.sizes.most_families + at;
    growth.families[family] = {id, 0};
    add_chunks(block, growth.partition_chunks, growth.counters[0].partition_chunks,
               {family, node.begin, node.own_rows}, PartitionRows::chunk_rows(larger(node.own_rows, 1U)));
  }

  /// Under max_leaves: splits the one node whose turn it is. Only thread 0 learns the number of families.
  template <class Block>
  TUSSOCK_DEVICE std::uint32_t split_foremost(Block& block, std::uint32_t tree,
                                              Span<std::uint32_t> frontier) const {
    const Span<NodeState> nodes = growth.nodes(tree);
    const auto earlier = [&](std::uint32_t a, std::uint32_t b) {
      if (a == kNone || b == kNone) return smaller(a, b);
      return growth.settings.splits_before(nodes[frontier[a]].gain, frontier[a], nodes[frontier[b]].gain,
                                           frontier[b])
                 ? a
                 : b;
    };
    std::uint32_t place = kNone;
    for_each_in_block(block, frontier.size, [&](std::uint32_t at) { place = earlier(place, at); });
    place = reduce_block(block, place, earlier);
    if (block.thread() != 0 || place == kNone || has_all_leaves(tree)) return 0;
    const std::uint32_t id = frontier[place];
    frontier[place] = frontier[frontier.size - 1];
    --growth.trees[tree].frontier;
    if (!split(block, tree, id)) {
      release(block, nodes[id]);
      return 0;
    }
    add_family(block, tree, 0, id);
    return 1;
  }

  /// Takes the newest nodes, so that when memory is short few histograms wait.
  template <class Block>
  TUSSOCK_DEVICE std::uint32_t take_newest(Block& block, std::uint32_t tree,
                                           Span<std::uint32_t> frontier) const {
    const auto taken = smaller(growth.sizes.most_families, static_cast<std::uint32_t>(frontier.size));
    for_each_in_block(block, taken, [&](std::uint32_t at) {
      add_family(block, tree, at, frontier[frontier.size - 1 - at]);
    });
    block.sync();
    if (block.thread() == 0) growth.trees[tree].frontier -= taken;
    return taken;
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_tree(block, growth, [&](std::uint32_t tree) { decide(block, tree); });
  }

  template <class Block>
  TUSSOCK_DEVICE void decide(Block& block, std::uint32_t tree) const {
    TreeState& state = growth.trees[tree];
    const Span<Family> families = growth.families.nth(tree, growth.sizes.most_families);
    for_each_node(block, growth, state.examined, [&](std::uint32_t at) {
      examine(block, tree,
              state.families == 0 ? 0 : growth.grown_nodes(tree)[families[at / 2].parent].left + at % 2);
    });
    block.sync();
    const Span<std::uint32_t> frontier = growth.frontier(tree).part(0, state.frontier);
    const std::uint32_t taken =
        growth.sizes.ordered ? split_foremost(block, tree, frontier) : take_newest(block, tree, frontier);
    if (block.thread() != 0) return;
    state.families = taken;
    state.examined = 2 * taken;
    Counters& counters = growth.counters[0];
    if (taken > 0 || (state.frontier > 0 && !has_all_leaves(tree))) block.atomic_add(counters.unfinished, 1U);
    if (tree == 0) counters.jobs = counters.histogram_chunks = 0;
  }
};

}  // namespace tussock::cuda
