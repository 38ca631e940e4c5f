// Split finding. A warp takes a feature, with a bin in each lane: it turns the raw histogram into running
// sums, subtracts those from the parent's, and scores both siblings.
#pragma once

#include "kernels/growth_state.h"

namespace tussock::cuda {

/// One of the two siblings in a scan.
template <bool Wide>
class SiblingScan {
 public:
  /// Counts that are not kept are 0, and so is the least that a leaf needs, so one type serves both cases.
  using BinType = Bin<Wide, true>;

  TUSSOCK_DEVICE SiblingScan(const Growth& growth, const TreeState& tree, const NodeState* node,
                             BestSplit& best)
      : growth_(growth), tree_(tree), node_(node), best_(best) {
    best_ = {};
  }

  TUSSOCK_DEVICE void start_feature(std::uint32_t feature) {
    missing_ = {};
    first_bin_ = 0;
    tried_bins_ = 0;
    const std::uint32_t bins = growth_.codes.features[feature].bins;
    if (node_ == nullptr || node_->result == kNone || growth_.codes.features[feature].categorical ||
        !growth_.node_scores(tree_, *node_, feature)) {
      return;
    }
    tried_bins_ = growth_.settings.random_thresholds ? 1 : bins;
    if (growth_.settings.random_thresholds) first_bin_ = random_bin(node_->key, feature, bins - 1);
  }

  TUSSOCK_DEVICE void set_missing(const BinType& missing) { missing_ = missing; }

  TUSSOCK_DEVICE void offer(std::uint32_t feature, std::uint32_t bin, const BinType& running) {
    if (bin - first_bin_ >= tried_bins_) return;
    const int direction = growth_.settings.monotone ? growth_.feature_rules[feature].direction : 0;
    offer_bin<BinType>(best_, {feature, bin, direction}, running.sums(), missing_.sums(), node_->sums,
                       node_->rules);
  }

  template <class Block>
  TUSSOCK_DEVICE void publish(Block& block, std::uint32_t slice) const {
    if (node_ == nullptr || node_->result == kNone) return;
    const BestSplit best = reduce_block(block, best_, [](const BestSplit& a, const BestSplit& b) {
      return is_better(b.candidate, a.candidate) ? b : a;
    });
    if (block.thread() == 0) growth_.results_of(node_->result)[slice] = best;
  }

 private:
  const Growth& growth_;
  const TreeState& tree_;
  const NodeState* node_;
  BestSplit& best_;  ///< In shared memory: it seldom changes, and would take a dozen registers.
  BinType missing_ = {};
  std::uint32_t first_bin_ = 0;
  std::uint32_t tried_bins_ = 0;
};

struct ScanHistograms {
  static constexpr const char* kName = "scan";
  static constexpr std::uint32_t kThreads = 128;
  static constexpr std::size_t kSharedBytes = kScratchBytes + 2 * kThreads * sizeof(BestSplit);
  Growth growth;

  /// The histograms that a job reads and writes. Those that it lacks are empty.
  struct Histograms {
    Span<std::int64_t> raw;
    Span<std::int64_t> built;
    Span<std::int64_t> parent;  ///< Becomes the derived node's.
    bool keeps_derived;
  };

  TUSSOCK_DEVICE Span<std::int64_t> stored(const NodeState* node) const {
    if (node == nullptr || node->histogram == kNone) return {};
    return growth.stored_histograms.nth(node->histogram, growth.histogram_words());
  }

  template <bool Wide, class Block>
  TUSSOCK_DEVICE void scan_feature(Block& block, std::uint32_t feature, const Histograms& histograms,
                                   SiblingScan<Wide>& built, SiblingScan<Wide>& derived) const {
    using BinType = typename SiblingScan<Wide>::BinType;
    constexpr std::uint32_t kMostPlanes = Wide ? 3 : 2;
    const FeatureBins bins = growth.codes.features[feature];
    std::int64_t carried[kMostPlanes] = {};
    for (std::uint32_t first = 0; first < bins.bins; first += kWarp) {
      const std::uint32_t bin = first + lane_of(block);
      BinType running = {};
      BinType rest = {};
      TUSSOCK_UNROLL
      for (std::uint32_t plane = 0; plane < kMostPlanes; ++plane) {
        if (plane >= growth.planes(Wide)) break;
        const int word = plane == kMostPlanes - 1 ? BinType::kWords - 1 : plane;
        const std::size_t at = std::size_t{plane} * growth.sizes.slots + bins.first_slot + bin;
        const std::int64_t own = bin < bins.bins ? histograms.raw[at] : 0;
        const std::int64_t parent = bin < bins.bins && histograms.parent.size > 0 ? histograms.parent[at] : 0;
        running.words[word] = carried[plane] + sum_along_warp(block, own);
        carried[plane] = block.shuffle(running.words[word], kWarp - 1);
        rest.words[word] = parent - running.words[word];
        if (own != 0) histograms.raw[at] = 0;
        if (bin < bins.bins && histograms.built.size > 0) histograms.built[at] = running.words[word];
        if (bin < bins.bins && histograms.keeps_derived) histograms.parent[at] = rest.words[word];
      }
      if (first == 0 && bins.has_missing) {
        built.set_missing(block.shuffle(running, 0));
        derived.set_missing(block.shuffle(rest, 0));
      }
      built.offer(feature, bin, running);
      derived.offer(feature, bin, rest);
    }
  }

  template <bool Wide, class Block>
  TUSSOCK_DEVICE void scan_slice(Block& block, std::uint32_t number, std::uint32_t slice) const {
    const HistogramJob job = growth.jobs[number];
    const TreeState& tree = growth.trees[job.tree];
    const NodeState* built_node = &growth.nodes(job.tree)[job.built];
    const NodeState* derived_node = job.derived == kNone ? nullptr : &growth.nodes(job.tree)[job.derived];
    const Histograms histograms{growth.raw_histograms.nth(number, growth.histogram_words()),
                                stored(built_node), stored(derived_node),
                                derived_node != nullptr && growth.has_splittable_children(*derived_node)};
    const Span<BestSplit> bests = block.template shared<BestSplit>(kScratchBytes, 2 * block.threads());
    SiblingScan<Wide> built(growth, tree, built_node, bests[block.thread()]);
    SiblingScan<Wide> derived(growth, tree, derived_node, bests[block.threads() + block.thread()]);
    const std::uint32_t warps = block.threads() / kWarp;
    for (std::uint32_t feature = slice * warps + block.thread() / kWarp;
         feature < growth.settings.features.all; feature += growth.sizes.slices * warps) {
      if (!growth.tree_uses(tree, feature)) continue;
      built.start_feature(feature);
      derived.start_feature(feature);
      scan_feature(block, feature, histograms, built, derived);
    }
    built.publish(block, slice);
    derived.publish(block, slice);
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::uint32_t slices = growth.sizes.slices;
    for (std::uint32_t task = block.index(); task < growth.counters[0].jobs * slices; task += block.count()) {
      growth.trees[growth.jobs[task / slices].tree].wide
          ? scan_slice<true>(block, task / slices, task % slices)
          : scan_slice<false>(block, task / slices, task % slices);
    }
  }
};

}  // namespace tussock::cuda
