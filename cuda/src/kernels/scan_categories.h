// Split finding for categorical features, with a block of one warp for each node and slice of them. It runs
// before the scan, while the raw histogram and the parent's are still whole. Only the ends of the order of
// categories are needed, so they are picked out one at a time instead of sorting.
#pragma once

#include "kernels/growth_state.h"

namespace tussock::cuda {

struct ScanCategories {
  static constexpr const char* kName = "categories";
  static constexpr std::size_t kSharedBytes = kScratchBytes + 2 * kMostListed * sizeof(std::uint32_t);
  static constexpr std::int64_t kLastKey = 0x7fffffffffffffff;
  Growth growth;

  struct NodeBins {
    const Growth& growth;
    bool wide;
    Span<std::int64_t> raw;
    Span<std::int64_t> parent;  ///< Empty for the built node.

    TUSSOCK_DEVICE Sums at(const FeatureBins& bins, std::uint32_t bin) const {
      const std::uint32_t slot = bins.first_slot + bin;
      const Sums built = growth.read_bin(raw, wide, slot);
      if (parent.size == 0) return built;
      return growth.read_bin(parent, wide, slot) -
             (bin > 0 ? growth.read_bin(parent, wide, slot - 1) : Sums()) - built;
    }
  };

  template <class BinType, class Block>
  TUSSOCK_DEVICE void search_feature(Block& block, std::uint32_t feature, const NodeState& node,
                                     const NodeBins& sums, BestSplit& best, CategoryList& listed) const {
    const FeatureBins bins = growth.codes.features[feature];
    const std::uint32_t first_code = bins.has_missing ? 1 : 0;
    const auto for_each_present = [&](const auto& visit) {
      for_each_in_block(block, bins.bins - first_code, [&](std::uint32_t category) {
        const auto own = BinType::from(sums.at(bins, first_code + category));
        if (!own.is_empty()) visit(category_key(own, first_code + category, node.rules));
      });
    };
    std::uint32_t present = 0;
    for_each_present([&](std::int64_t) { ++present; });
    const CategorySearch search(growth.settings.categories, feature, bins.bins - first_code,
                                reduce_block(block, present, Add()), growth.settings.random_thresholds,
                                node.key);

    // Only thread 0 touches the codes in shared memory. Keys from the top are complemented, so both ends take
    // minima.
    const Span<std::uint32_t> picked = block.template shared<std::uint32_t>(kScratchBytes, 2 * kMostListed);
    std::int64_t last = 0;
    const auto pick_next = [&](bool from_top, std::uint32_t rank) {
      std::int64_t next = kLastKey;
      for_each_present([&](std::int64_t key) {
        if (from_top) key = ~key;
        if (rank == 0 || key > last) next = smaller(next, key);
      });
      last = reduce_block(block, next, Smaller());
      const auto code = static_cast<std::uint32_t>(from_top ? ~last : last);
      if (block.thread() == 0) picked[(from_top ? kMostListed : 0) + rank] = code;
      return sums.at(bins, code);
    };
    search.offer_all<BinType>(best, bins.has_missing ? sums.at(bins, 0) : Sums(), node.sums, node.rules,
                              pick_next);
    if (block.thread() != 0 || !best.candidate.exists() || best.candidate.feature != feature) return;
    search.list(best.candidate, listed, [&](bool from_top, std::uint32_t rank) {
      return picked[(from_top ? kMostListed : 0) + rank];
    });
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::uint32_t slices = growth.sizes.category_slices;
    for (std::uint32_t task = block.index(); task < 2 * growth.counters[0].jobs * slices;
         task += block.count()) {
      const std::uint32_t result = task / slices;
      const HistogramJob job = growth.jobs[result / 2];
      const std::uint32_t id = result % 2 == 0 ? job.built : job.derived;
      if (id == kNone || growth.nodes(job.tree)[id].result == kNone) continue;
      const TreeState& tree = growth.trees[job.tree];
      const NodeState& node = growth.nodes(job.tree)[id];
      const NodeBins sums{growth, tree.wide, growth.raw_histograms.nth(result / 2, growth.histogram_words()),
                          result % 2 == 0
                              ? Span<std::int64_t>()
                              : growth.stored_histograms.nth(node.histogram, growth.histogram_words())};
      BestSplit best;
      for (std::uint32_t at = task % slices; at < growth.categorical.size; at += slices) {
        const std::uint32_t feature = growth.categorical[at];
        if (!growth.tree_uses(tree, feature) || !growth.node_scores(tree, node, feature)) continue;
        tree.wide
            ? search_feature<Bin<true, true>>(block, feature, node, sums, best, growth.result_lists[task])
            : search_feature<Bin<false, true>>(block, feature, node, sums, best, growth.result_lists[task]);
      }
      if (block.thread() == 0) growth.results_of(result)[growth.sizes.slices + task % slices] = best;
    }
  }
};

}  // namespace tussock::cuda
