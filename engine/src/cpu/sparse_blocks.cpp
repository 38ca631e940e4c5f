#include "cpu/sparse_blocks.h"

#include <numeric>

#include "parallel/parallel.h"

namespace tussock::cpu {
namespace {

/// A block's histogram should fit the second-level cache, but a row should have several entries in each
/// block.
constexpr std::size_t kWantedSlots = 1 << 16;
constexpr double kLeastEntriesPerRow = 4;
constexpr std::size_t kMostSlots = std::size_t{1} << 31;

void fill(SparseBlock& block, const CodedColumns& columns) {
  block.continues_run.assign(block.slots, -1);
  block.row_starts = Buffer<std::size_t>(columns.rows() + 2);
  std::size_t* ends = &block.row_starts[1];
  for (const auto& [feature, usual] : block.members) {
    block.continues_run[feature.first_slot] = 0;
    if (usual + 1 < feature.bins) block.continues_run[feature.first_slot + usual] = 0;
    for (const std::uint32_t row : columns.sparse(feature.feature)->rows) ++ends[row + 1];
  }
  std::partial_sum(ends, ends + columns.rows() + 1, ends);
  block.entries = Buffer<std::uint32_t>(ends[columns.rows()]);
  for (const SparseBlock::Member& member : block.members) {
    columns.sparse(member.feature.feature)
        ->for_each_between(0, columns.rows(), [&](std::size_t row, std::uint32_t code) {
          block.entries[ends[row]++] = member.slot_of_split(code < member.usual ? code : code - 1);
        });
  }
}

}  // namespace

std::vector<SparseBlock> make_sparse_blocks(const CodedColumns& columns, const Cuts& cuts, int threads) {
  std::vector<SparseBlock> blocks;
  for (const bool plain : {true, false}) {
    double entries_per_row = 0;
    bool is_open = false;
    for (std::uint32_t feature = 0; feature < cuts.size(); ++feature) {
      const FeatureCuts& cut = cuts[feature];
      const SparseColumn* column = columns.sparse(feature);
      if (column == nullptr || cut.bins() < 2 || plain == (cut.has_missing || cut.categorical)) continue;
      if (!is_open) blocks.emplace_back().is_plain = plain;
      SparseBlock& block = blocks.back();
      block.members.push_back({describe_feature(feature, cut), column->usual});
      block.members.back().feature.first_slot = block.slots;
      block.slots += cut.bins() - 1;
      entries_per_row = (is_open ? entries_per_row : 0) + column->density;
      is_open = (block.slots < kWantedSlots || entries_per_row < kLeastEntriesPerRow) &&
                block.slots < kMostSlots;
    }
  }
  parallel_for(blocks.size(), threads, [&](std::size_t at, int) { fill(blocks[at], columns); });
  return blocks;
}

}  // namespace tussock::cpu
