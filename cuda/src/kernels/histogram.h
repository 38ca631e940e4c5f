// The hottest kernel. A block sums one chunk of rows for one tile of features in shared memory, with 32-bit
// atomics, which are the only native ones there, and then adds the bins that it touched to the raw histogram.
#pragma once

#include "kernels/growth_state.h"

namespace tussock::cuda {

/// Slots that fit shared memory, and the words of a row's codes that can land in them.
struct Tile {
  std::uint32_t first_word;
  std::uint32_t words;
  std::uint32_t first_slot;
  std::uint32_t slots;
};

/// The 32-bit planes of a histogram in shared memory.
TUSSOCK_INLINE std::uint32_t shared_planes(bool wide, bool counted) {
  return (wide ? 4 : 2) + (counted ? 1 : 0);
}

struct BuildHistograms {
  static constexpr const char* kName = "histograms";
  static constexpr std::uint32_t kMostThreads = 1024;
  static constexpr std::uint32_t kCodesPerWord = 4;
  /// A row's codes can be fetched only once its number has arrived, so a thread has several rows under way.
  static constexpr std::uint32_t kRowsInFlight = 4;
  static constexpr std::uint32_t kOutsideEveryTile = 1U << 31;

  Growth growth;
  Span<Tile> narrow_tiles;
  Span<Tile> wide_tiles;

  /// What to add to a feature's code for its slot in the tile.
  TUSSOCK_DEVICE std::uint32_t slot_base(const TreeState& tree, std::uint32_t feature,
                                         const Tile& tile) const {
    const bool is_used = feature < growth.codes.features.size && growth.tree_uses(tree, feature);
    return is_used ? growth.codes.features[feature].first_slot - tile.first_slot : kOutsideEveryTile;
  }

  template <bool Wide, class Block>
  TUSSOCK_DEVICE void add_to_slot(Block& block, Span<std::uint32_t> planes, std::uint32_t slots,
                                  std::uint32_t slot, const Bin<Wide, false>& bin) const {
    if constexpr (Wide) {
      add_in_halves(block, planes[slot], planes[slots + slot], bin.gradient());
      add_in_halves(block, planes[2 * slots + slot], planes[3 * slots + slot], bin.hessian());
    } else {
      block.atomic_add(planes[slot], static_cast<std::uint32_t>(bin.hessian()));
      block.atomic_add(planes[slots + slot], static_cast<std::uint32_t>(bin.gradient()));
    }
    if (growth.settings.counts_rows())
      block.atomic_add(planes[shared_planes(Wide, false) * slots + slot], 1U);
  }

  /// Adjacent threads take the words of one row, so a warp reads whole sectors and spreads over features.
  template <bool Wide, class Block>
  TUSSOCK_DEVICE void add_rows(Block& block, std::uint32_t tree, Span<std::uint32_t> rows, const Tile& tile,
                               Span<std::uint32_t> planes) const {
    using RowBin = Bin<Wide, false>;
    const Codes& codes = growth.codes;
    const std::uint32_t word = tile.first_word + block.thread() % tile.words;
    const std::uint32_t step = block.threads() / tile.words;
    if (block.thread() >= step * tile.words) return;
    std::uint32_t bases[kCodesPerWord];
    TUSSOCK_UNROLL
    for (std::uint32_t place = 0; place < kCodesPerWord; ++place) {
      const std::uint32_t feature = place < codes.per_word() ? word * codes.per_word() + place : kNone;
      bases[place] = slot_base(growth.trees[tree], feature, tile);
    }
    const Span<std::int64_t> row_bins = growth.row_bins(tree);
    const auto count = static_cast<std::uint32_t>(rows.size);
    for (std::uint32_t first = block.thread() / tile.words; first < count; first += kRowsInFlight * step) {
      std::uint32_t packed[kRowsInFlight];
      RowBin bins[kRowsInFlight];
      TUSSOCK_UNROLL
      for (std::uint32_t at = 0; at < kRowsInFlight; ++at) {
        const std::uint32_t row = rows[smaller(first + at * step, count - 1)];
        packed[at] = codes.word(row, word);
        TUSSOCK_UNROLL
        for (int part = 0; part < RowBin::kWords; ++part) {
          bins[at].words[part] = row_bins[std::size_t{row} * RowBin::kWords + part];
        }
      }
      TUSSOCK_UNROLL
      for (std::uint32_t at = 0; at < kRowsInFlight; ++at) {
        if (first + at * step >= count) break;
        TUSSOCK_UNROLL
        for (std::uint32_t place = 0; place < kCodesPerWord; ++place) {
          const std::uint32_t slot = bases[place] + codes.unpack(packed[at], place);
          if (slot < tile.slots) add_to_slot(block, planes, tile.slots, slot, bins[at]);
        }
      }
    }
  }

  /// Pairs of shared planes are the halves of a global one. The counts have no high half.
  template <class Block>
  TUSSOCK_DEVICE void flush(Block& block, Span<std::uint32_t> planes, const Tile& tile, bool wide,
                            Span<std::int64_t> raw) const {
    for (std::uint32_t plane = 0; plane < growth.planes(wide); ++plane) {
      for_each_in_block(block, tile.slots, [&](std::uint32_t slot) {
        const std::uint32_t low = 2 * plane * tile.slots + slot;
        const std::int64_t word =
            join_halves(planes[low], low + tile.slots < planes.size ? planes[low + tile.slots] : 0);
        if (word != 0) block.atomic_add(raw.nth(plane, growth.sizes.slots)[tile.first_slot + slot], word);
      });
    }
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::uint32_t chunks = growth.counters[0].histogram_chunks;
    // There are never fewer wide tiles than narrow ones. Tasks that a narrow tree lacks come last.
    for (std::size_t task = block.index(); task < chunks * wide_tiles.size; task += block.count()) {
      const Chunk chunk = growth.histogram_chunks[task % chunks];
      const HistogramJob job = growth.jobs[chunk.owner];
      const bool wide = growth.trees[job.tree].wide;
      if (!wide && task / chunks >= narrow_tiles.size) continue;
      const Tile tile = wide ? wide_tiles[task / chunks] : narrow_tiles[task / chunks];
      const Span<std::uint32_t> planes = block.template shared<std::uint32_t>(
          0, tile.slots * shared_planes(wide, growth.settings.counts_rows()));
      for_each_in_block(block, planes.size, [&](std::uint32_t at) { planes[at] = 0; });
      block.sync();
      const Span<std::uint32_t> rows =
          growth.rows(job.tree, growth.nodes(job.tree)[job.built].depth).part(chunk.begin, chunk.rows);
      wide ? add_rows<true>(block, job.tree, rows, tile, planes)
           : add_rows<false>(block, job.tree, rows, tile, planes);
      block.sync();
      flush(block, planes, tile, wide, growth.raw_histograms.nth(chunk.owner, growth.histogram_words()));
      block.sync();
    }
  }
};

}  // namespace tussock::cuda
