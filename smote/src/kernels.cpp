// Register tiles are arrays of vectors, which scalable vectors cannot form; those CPUs use NEON or plain
// code.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include "kernels.h"

#include <bit>
#include <new>

#include "core/portable.h"
#include "shortlists.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::neighbors::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kGroupRows>;
using Floats = hn::Vec<Tag>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());

/// A tile's sums stay in registers: 24 of the 32 that come with 16 lanes, and otherwise 12.
constexpr std::size_t kTileRows = kLanes == 16 ? 8 : 4;
constexpr std::size_t kTileVectors = 3;
static_assert(kGroupRows % kTileRows == 0 && kBlockRows % (kTileVectors * kLanes) == 0);

HWY_INLINE std::uint32_t bits_of(hn::Mask<Tag> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Tag(), mask, bytes);
  return bytes[0] | (bytes[1] << 8);
}

std::uint32_t measure_group(const float* point, const PackedRows& lows, const PackedRows& highs,
                            std::size_t first, float reach, float* distances) {
  const Tag tag;
  std::uint32_t within = 0;
  for (std::size_t lane = 0; lane < kGroupRows; lane += kLanes) {
    const float* low = lows.at(first + lane);
    const float* high = highs.at(first + lane);
    Floats sum = hn::Zero(tag);
    for (std::size_t column = 0; column < lows.columns(); ++column) {
      const Floats value = hn::Set(tag, point[column]);
      const Floats closest = hn::Min(hn::Max(value, hn::Load(tag, low + column * kGroupRows)),
                                     hn::Load(tag, high + column * kGroupRows));
      const Floats gap = hn::Sub(value, closest);
      sum = hn::MulAdd(gap, gap, sum);
    }
    hn::StoreU(sum, tag, distances + lane);
    within |= bits_of(hn::Le(sum, hn::Set(tag, reach))) << lane;
  }
  return within;
}

/// The dot products of kTileRows rows from `first` with kTileVectors * kLanes rows from `other`.
HWY_NOINLINE void multiply_tile(const PackedRows& rows, std::size_t first, std::size_t other,
                                float* products) {
  const Tag tag;
  const float* tile_rows = rows.at(first);
  const float* others[kTileVectors];
  for (std::size_t vector = 0; vector < kTileVectors; ++vector)
    others[vector] = rows.at(other + vector * kLanes);
  Floats sums[kTileRows * kTileVectors];
  for (Floats& sum : sums) sum = hn::Zero(tag);
  for (std::size_t offset = 0; offset < rows.columns() * kGroupRows; offset += kGroupRows) {
#pragma GCC unroll 24
    for (std::size_t at = 0; at < kTileRows * kTileVectors; ++at) {
      sums[at] = hn::MulAdd(hn::Set(tag, tile_rows[offset + at / kTileVectors]),
                            hn::Load(tag, others[at % kTileVectors] + offset), sums[at]);
    }
  }
#pragma GCC unroll 24
  for (std::size_t at = 0; at < kTileRows * kTileVectors; ++at)
    hn::Store(sums[at], tag, products + at * kLanes);
}

void screen_tiles(const PackedRows& rows, const float* norms, std::size_t first, std::size_t count,
                  std::size_t other, Shortlists& shortlists) {
  const Tag tag;
  const bool both_ways = first != other;
  const float* cutoffs = shortlists.cutoffs();
  HWY_ALIGN float products[kTileRows * kTileVectors * kLanes];
  HWY_ALIGN float bounds[kLanes];
  for (std::size_t top = first; top < first + count; top += kTileRows) {
    for (std::size_t left = other; left < other + kBlockRows; left += kTileVectors * kLanes) {
      multiply_tile(rows, top, left, products);
      for (std::size_t at = 0; at < kTileRows * kTileVectors; ++at) {
        const std::size_t row = top + at / kTileVectors;
        const std::size_t base = left + at % kTileVectors * kLanes;
        const Floats norm_sum = hn::Add(hn::Set(tag, norms[row]), hn::LoadU(tag, norms + base));
        const Floats bound = hn::NegMulAdd(hn::Set(tag, 2), hn::Load(tag, products + at * kLanes), norm_sum);
        Floats cutoff = hn::Set(tag, cutoffs[row]);
        if (both_ways) cutoff = hn::Max(cutoff, hn::LoadU(tag, cutoffs + base));
        hn::Store(bound, tag, bounds);
        for (std::uint32_t passed = bits_of(hn::Lt(bound, cutoff)); passed != 0; passed &= passed - 1) {
          const int lane = std::countr_zero(passed);
          shortlists.offer(row, base + lane, bounds[lane]);
          if (both_ways) shortlists.offer(base + lane, row, bounds[lane]);
        }
      }
    }
  }
}

}  // namespace
}  // namespace tussock::neighbors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::neighbors {

HWY_EXPORT(measure_group);
HWY_EXPORT(screen_tiles);

PackedRows::PackedRows(MatrixView matrix, std::span<const std::uint32_t> rows, std::size_t multiple,
                       float padding)
    : columns_(matrix.columns) {
  const std::size_t padded_rows = ceil_divide(rows.size(), multiple) * multiple;
  values_ = hwy::AllocateAligned<float>(padded_rows * columns_);
  if (!values_) throw std::bad_alloc();
  std::vector<float> values(columns_);
  for (std::size_t row = 0; row < padded_rows; ++row) {
    float* packed = values_.get() + offset(row);
    if (row < rows.size()) copy_rows(matrix.slice(rows[row], 1), values.data());
    if (row == rows.size()) values.assign(columns_, padding);
    for (std::size_t column = 0; column < columns_; ++column) packed[column * kGroupRows] = values[column];
  }
}

std::uint32_t group_distances(const float* point, const PackedRows& lows, const PackedRows& highs,
                              std::size_t first, float reach, float* distances) {
  return HWY_DYNAMIC_DISPATCH(measure_group)(point, lows, highs, first, reach, distances);
}

void screen_blocks(const PackedRows& rows, const float* norms, std::size_t first, std::size_t count,
                   std::size_t other, Shortlists& shortlists) {
  HWY_DYNAMIC_DISPATCH(screen_tiles)(rows, norms, first, count, other, shortlists);
}

}  // namespace tussock::neighbors
#endif
