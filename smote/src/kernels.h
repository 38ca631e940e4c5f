// The SIMD loops of the neighbour search. Rows lie in the lanes, and the instruction set is chosen at run
// time.
#pragma once

#include <hwy/aligned_allocator.h>

#include <cstdint>
#include <span>

#include "tussock/matrix.h"

namespace tussock::neighbors {

/// Rows in a group: the lanes of the widest vector.
constexpr std::size_t kGroupRows = 16;

/// Rows stored as [group][column][row in group], so that one aligned load gives a column of many rows.
class PackedRows {
 public:
  /// Holds `rows` of `matrix`, and then rows of `padding` up to a multiple of `multiple` rows.
  PackedRows(MatrixView matrix, std::span<const std::uint32_t> rows, std::size_t multiple, float padding);

  std::size_t columns() const { return columns_; }
  /// The first column of a row. The next ones follow kGroupRows apart.
  const float* at(std::size_t row) const { return values_.get() + offset(row); }

 private:
  std::size_t offset(std::size_t row) const { return (row - row % kGroupRows) * columns_ + row % kGroupRows; }

  std::size_t columns_;
  hwy::AlignedFreeUniquePtr<float[]> values_;
};

/// Squared distances from `point` to a group of boxes, from row `first` of their corners. A point is a box
/// whose corners are the same. Returns a bit for each distance that is at most `reach`.
std::uint32_t group_distances(const float* point, const PackedRows& lows, const PackedRows& highs,
                              std::size_t first, float reach, float* distances);

/// Rows in a block of the pair screen: a whole number of groups, and of register tiles at every width.
constexpr std::size_t kBlockRows = 192;

class Shortlists;

/// For each of `count` rows from `first` and each row of the block from `other`, finds
/// norms[a] + norms[b] - 2 a.b and offers it to a's shortlist, and to b's unless the blocks are the same.
void screen_blocks(const PackedRows& rows, const float* norms, std::size_t first, std::size_t count,
                   std::size_t other, Shortlists& shortlists);

}  // namespace tussock::neighbors
