// Left rows fill a node's range from the front and right rows from the back, so no count is needed first.
// Their order varies from run to run, which integer sums do not notice.
#pragma once

#include "kernels/growth_state.h"

namespace tussock::cuda {

struct PartitionRows {
  static constexpr const char* kName = "partition";
  /// A warp claims room for this many rows a lane with one atomic.
  static constexpr std::uint32_t kRowsPerLane = 8;
  static constexpr std::uint32_t kLeastChunkRows = 2048;
  /// One thread lists a node's chunks, so they are kept few.
  static constexpr std::uint32_t kMostChunks = 1024;

  Growth growth;

  static TUSSOCK_INLINE std::uint32_t chunk_rows(std::uint32_t node_rows) {
    return ceil_divide(node_rows, kMostChunks * kLeastChunkRows) * kLeastChunkRows;
  }

  /// `from` is at most kRowsPerLane rows for each lane, and `to` is the whole node's range.
  template <class Block>
  TUSSOCK_DEVICE void deal(Block& block, std::uint32_t output, Span<std::uint32_t> from,
                           Span<std::uint32_t> to, const GrownNode split, Family& family) const {
    const std::uint32_t lane = lane_of(block);
    std::uint32_t rows[kRowsPerLane];
    std::uint32_t lefts[kRowsPerLane];
    TUSSOCK_UNROLL
    for (std::uint32_t at = 0; at < kRowsPerLane; ++at) {
      rows[at] = from[smaller<std::size_t>(at * kWarp + lane, from.size - 1)];
      lefts[at] = growth.goes_left(output, split, rows[at]) ? 1 : 0;
    }
    std::uint32_t left_count = 0;
    TUSSOCK_UNROLL
    for (std::uint32_t at = 0; at < kRowsPerLane; ++at) {
      lefts[at] = block.ballot(at * kWarp + lane < from.size && lefts[at] != 0);
      left_count += count_bits(lefts[at]);
    }
    std::uint64_t before = 0;
    if (lane == 0)
      before = block.atomic_add(family.dealt, std::uint64_t{left_count} << 32 | (from.size - left_count));
    before = block.shuffle(before, 0);
    auto left = static_cast<std::uint32_t>(before >> 32);
    auto right =
        static_cast<std::uint32_t>(to.size - static_cast<std::uint32_t>(before) - (from.size - left_count));
    TUSSOCK_UNROLL
    for (std::uint32_t at = 0; at < kRowsPerLane; ++at) {
      if (at * kWarp + lane >= from.size) break;
      const bool goes_left = (lefts[at] >> lane & 1) != 0;
      to[goes_left ? left + lanes_before(lefts[at], lane) : right + lanes_before(~lefts[at], lane)] =
          rows[at];
      left += count_bits(lefts[at]);
      right += count_bits(~lefts[at]);
    }
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    constexpr std::uint32_t kRowsPerWarp = kRowsPerLane * kWarp;
    for (std::uint32_t task = block.index(); task < growth.counters[0].partition_chunks;
         task += block.count()) {
      const Chunk chunk = growth.partition_chunks[task];
      const std::uint32_t tree = chunk.owner / growth.sizes.most_families;
      Family& family = growth.families[chunk.owner];
      const NodeState& node = growth.nodes(tree)[family.parent];
      for (std::uint32_t first = block.thread() / kWarp * kRowsPerWarp; first < chunk.rows;
           first += block.threads() * kRowsPerLane) {
        deal(block, growth.first_output + tree,
             growth.rows(tree, node.depth)
                 .part(chunk.begin + first, smaller(chunk.rows - first, +kRowsPerWarp)),
             growth.rows(tree, node.depth + 1).part(node.begin, node.own_rows),
             growth.grown_nodes(tree)[family.parent], family);
      }
    }
  }
};

}  // namespace tussock::cuda
