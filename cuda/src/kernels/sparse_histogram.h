// Histograms of sparse rows. A chunk touches few of very many bins, so it adds to the raw histogram directly.
#pragma once

#include "kernels/growth_state.h"

namespace tussock::cuda {

/// A warp takes a row, and skips entries with their feature's usual code.
struct BuildSparseHistograms {
  static constexpr const char* kName = "sparse histograms";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void add_row(Block& block, std::uint32_t tree, std::uint32_t row,
                              Span<std::int64_t> raw) const {
    const Codes& codes = growth.codes;
    const TreeState& state = growth.trees[tree];
    const std::uint32_t words = state.wide ? 2 : 1;
    for (std::int64_t at = codes.sparse.row_starts[row] + lane_of(block);
         at < codes.sparse.row_starts[row + 1]; at += kWarp) {
      const std::uint32_t feature = codes.sparse.columns[at];
      const FeatureBins bins = codes.features[feature];
      if (codes.entries[at] == bins.usual || !growth.tree_uses(state, feature)) continue;
      for (std::uint32_t plane = 0; plane < growth.planes(state.wide); ++plane) {
        const std::int64_t word = plane < words ? growth.row_bins(tree)[std::size_t{row} * words + plane] : 1;
        block.atomic_add(raw.nth(plane, growth.sizes.slots)[bins.first_slot + codes.entries[at]], word);
      }
    }
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for (std::uint32_t task = block.index(); task < growth.counters[0].histogram_chunks;
         task += block.count()) {
      const Chunk chunk = growth.histogram_chunks[task];
      const HistogramJob job = growth.jobs[chunk.owner];
      const Span<std::uint32_t> rows = growth.rows(job.tree, growth.nodes(job.tree)[job.built].depth);
      for (std::uint32_t at = block.thread() / kWarp; at < chunk.rows; at += block.threads() / kWarp) {
        add_row(block, job.tree, rows[chunk.begin + at],
                growth.raw_histograms.nth(chunk.owner, growth.histogram_words()));
      }
    }
  }
};

/// Gives each feature's usual bin what its other bins leave of the node's sums.
struct FillUsualBins {
  static constexpr const char* kName = "usual bins";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::size_t features = growth.codes.features.size;
    for_each_in_grid(block, growth.counters[0].jobs * features, [&](std::size_t item) {
      const HistogramJob job = growth.jobs[item / features];
      const TreeState& tree = growth.trees[job.tree];
      if (!growth.tree_uses(tree, item % features)) return;
      const FeatureBins bins = growth.codes.features[item % features];
      const Span<std::int64_t> raw = growth.raw_histograms.nth(item / features, growth.histogram_words());
      Sums rest = growth.nodes(job.tree)[job.built].sums;
      for (std::uint32_t bin = 0; bin < bins.bins; ++bin)
        rest = rest - growth.read_bin(raw, tree.wide, bins.first_slot + bin);
      growth.write_bin(raw, tree.wide, bins.first_slot + bins.usual, rest);
    });
  }
};

}  // namespace tussock::cuda
