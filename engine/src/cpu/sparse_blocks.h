// The CPU's layout for sparse features: for each row, the slots of its unusual codes in a block of features.
//
// A feature's usual bin has no slot, since its sums are whatever the others leave. The bins below it have
// slots in ascending order and the bins above it in descending order, so that a running sum over either run
// is one side of a split. A whole block can then be scored as one array, however few bins each feature has.
#pragma once

#include "cpu/panels.h"

namespace tussock::cpu {

struct SparseBlock {
  struct Member {
    PanelFeature feature;  ///< Its first_slot counts from the start of the block.
    std::uint32_t usual;

    /// The slot whose running sum is the left side of the split at a bin below `usual`, and else the right
    /// side.
    std::size_t slot_of_split(std::uint32_t bin) const {
      return feature.first_slot + (bin < usual ? bin : usual + feature.bins - 2 - bin);
    }
    std::uint32_t split_of_slot(std::size_t slot) const {
      const auto place = static_cast<std::uint32_t>(slot - feature.first_slot);
      return place < usual ? place : usual + feature.bins - 2 - place;
    }
  };

  std::vector<Member> members;
  bool is_plain = true;  ///< No member has missing values or categories, which need a scan of their own.
  std::size_t slots = 0;
  std::vector<std::int8_t> continues_run;  ///< By slot: -1, or 0 where a run starts.
  Buffer<std::size_t> row_starts;
  Buffer<std::uint32_t> entries;
};

/// Takes the sparse columns, and those dense ones in which so many rows have one code that they are quicker
/// this way. All `holders` choose alike.
std::vector<SparseBlock> make_sparse_blocks(const CodedColumns& columns, const Cuts& cuts, int threads,
                                            const Processes& holders);

}  // namespace tussock::cpu
