// Chooses the histograms that a step builds from rows. Only the smaller of two siblings is built, if the
// parent's was kept. Sums are exact, so which nodes win the stored histograms never changes the tree.
#pragma once

#include "kernels/growth_state.h"

namespace tussock::cuda {

/// Histograms are taken only by the kernels here and given back only by DecideSplits, so the stack of spare
/// ones never moves both ways at once.
template <class Block>
TUSSOCK_DEVICE void store_if_worthwhile(Block& block, const Growth& growth, std::uint32_t tree,
                                        NodeState& node) {
  const bool outweighs_its_bins =
      growth.sizes.lockstep || 2 * growth.codes.features.size * node.rows > growth.sizes.slots;
  if (node.histogram != kNone || !outweighs_its_bins || !growth.has_splittable_children(node) ||
      !growth.may_split(tree, node)) {
    return;
  }
  std::int32_t& spare = growth.counters[0].spare_histograms;
  const std::int32_t had = block.atomic_add(spare, -1);
  if (had > 0) {
    node.histogram = growth.spare_histograms[had - 1];
  } else {
    block.atomic_add(spare, 1);
  }
}

template <class Block>
TUSSOCK_DEVICE void add_job(Block& block, const Growth& growth, const HistogramJob& job) {
  Counters& counters = growth.counters[0];
  const std::uint32_t number = block.atomic_add(counters.jobs, 1U);
  growth.jobs[number] = job;
  NodeState& built = growth.nodes(job.tree)[job.built];
  store_if_worthwhile(block, growth, job.tree, built);
  if (growth.may_split(job.tree, built)) built.result = 2 * number;
  if (job.derived != kNone) growth.nodes(job.tree)[job.derived].result = 2 * number + 1;
  add_chunks(block, growth.histogram_chunks, counters.histogram_chunks, {number, built.begin, built.own_rows},
             growth.sizes.chunk_rows);
}

/// One block.
struct PlantRoots {
  static constexpr const char* kName = "plant";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_node(block, growth, growth.batch, [&](std::uint32_t tree) {
      TreeState& state = growth.trees[tree];
      const Scale scale = has_diverged(growth.report(tree).magnitudes) ? Scale() : growth.scale(tree);
      state.key = growth.key_of_tree(tree);
      state.wide = scale.wide;
      state.rules = TreeRules(growth.settings, scale);
      state.frontier = 0;
      state.families = 0;
      state.examined = 1;
      Sums sums = growth.sizes.lockstep ? state.all_roots : state.root;
      const auto rows = static_cast<std::uint32_t>(sums.rows);
      if (!growth.settings.counts_rows()) sums.rows = 0;
      NodeState& root = add_node(growth, tree, 0, sums, state.rules.root_limits());
      root.key = key_for(state.key, Draw::root);
      root.rows = rows;
      root.own_rows = static_cast<std::uint32_t>(state.root.rows);
      growth.report(tree).nodes = 1;
      if (growth.may_split(tree, root)) add_job(block, growth, {tree, 0, kNone});
    });
  }
};

struct PlanHistograms {
  static constexpr const char* kName = "plan";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void plan_family(Block& block, std::uint32_t tree, const Family& family) const {
    const Span<NodeState> nodes = growth.nodes(tree);
    const NodeState& parent = nodes[family.parent];
    const std::uint32_t left = growth.grown_nodes(tree)[family.parent].left;
    const auto own_left_rows = static_cast<std::uint32_t>(family.dealt >> 32);
    const auto left_rows =
        growth.sizes.lockstep ? static_cast<std::uint32_t>(family.all_dealt >> 32) : own_left_rows;
    nodes[left].begin = parent.begin;
    nodes[left].own_rows = own_left_rows;
    nodes[left].rows = left_rows;
    nodes[left + 1].begin = parent.begin + own_left_rows;
    nodes[left + 1].own_rows = parent.own_rows - own_left_rows;
    nodes[left + 1].rows = parent.rows - left_rows;

    const bool left_is_smaller = left_rows <= parent.rows - left_rows;
    const std::uint32_t small = left_is_smaller ? left : left + 1;
    const std::uint32_t large = left_is_smaller ? left + 1 : left;
    const bool large_goes_on = growth.may_split(tree, nodes[large]);
    nodes[large_goes_on ? large : small].histogram = parent.histogram;
    if (large_goes_on && parent.histogram != kNone) return add_job(block, growth, {tree, small, large});
    if (large_goes_on) add_job(block, growth, {tree, large, kNone});
    if (growth.may_split(tree, nodes[small])) add_job(block, growth, {tree, small, kNone});
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_in_grid(block, 1, [&](std::size_t) {
      growth.counters[0].partition_chunks = 0;
      growth.counters[0].unfinished = 0;
    });
    for_each_tree(block, growth, [&](std::uint32_t tree) {
      for_each_node(block, growth, growth.trees[tree].families, [&](std::uint32_t at) {
        plan_family(block, tree, growth.families.nth(tree, growth.sizes.most_families)[at]);
      });
    });
  }
};

}  // namespace tussock::cuda
