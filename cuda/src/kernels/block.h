// A kernel is a struct of arguments whose call operator is a template over a Block: CUDA's in kernels.cu, and
// an emulated one in the tests. A Block has
//
//   thread(), threads()     this thread's number, and the size of its block
//   index(), count()        the block's number, and the size of the grid
//   sync()                  the barrier, for all threads of the block
//   shuffle(value, lane)    that lane's value; ballot(flag), a bit for each lane. All lanes must call these
//   atomic_add, atomic_max, atomic_min
//   shared<T>(offset, count)  a part of the block's shared memory
#pragma once

#include <cstddef>
#include <stdexcept>

#include "core/portable.h"

#ifdef __CUDACC__
#define TUSSOCK_DEVICE __device__ __forceinline__
#define TUSSOCK_UNROLL _Pragma("unroll")
#else
#define TUSSOCK_DEVICE inline
#define TUSSOCK_UNROLL
#endif

namespace tussock::cuda {

constexpr std::uint32_t kWarp = 32;
constexpr std::uint32_t kNone = ~0U;
/// The start of shared memory belongs to the block-wide sums and reductions below.
constexpr std::size_t kScratchBytes = 2048;

/// An array in the device's memory. Indices are checked when it is emulated.
template <class T>
struct Span {
  T* data = nullptr;
  std::size_t size = 0;

  TUSSOCK_INLINE T& operator[](std::size_t index) const { return *part(index, 1).data; }

  TUSSOCK_INLINE Span part(std::size_t first, std::size_t count) const {
#ifndef __CUDA_ARCH__
    if (first > size || count > size - first) throw std::out_of_range("an index is outside a device array");
#endif
    return {data + first, count};
  }

  /// One of a series of arrays of `count` elements each.
  TUSSOCK_INLINE Span nth(std::size_t index, std::size_t count) const { return part(index * count, count); }
};

template <class Block>
TUSSOCK_DEVICE std::uint32_t lane_of(const Block& block) {
  return block.thread() % kWarp;
}

TUSSOCK_DEVICE std::uint32_t count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// How many of the lanes in a ballot come before this one.
TUSSOCK_DEVICE std::uint32_t lanes_before(std::uint32_t ballot, std::uint32_t lane) {
  return count_bits(ballot & ((1U << lane) - 1));
}

/// Calls visit(item) for each item below `count`, spread over all threads of the grid.
template <class Block, class Visit>
TUSSOCK_DEVICE void for_each_in_grid(const Block& block, std::size_t count, const Visit& visit) {
  const std::size_t step = std::size_t{block.count()} * block.threads();
  for (std::size_t item = std::size_t{block.index()} * block.threads() + block.thread(); item < count;
       item += step) {
    visit(item);
  }
}

/// Calls visit(item) for each item below `count`, spread over the threads of the block.
template <class Block, class Visit>
TUSSOCK_DEVICE void for_each_in_block(const Block& block, std::uint32_t count, const Visit& visit) {
  for (std::uint32_t item = block.thread(); item < count; item += block.threads()) visit(item);
}

struct Add {
  template <class T>
  TUSSOCK_DEVICE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};
struct Larger {
  template <class T>
  TUSSOCK_DEVICE T operator()(T a, T b) const {
    return larger(a, b);
  }
};
struct Smaller {
  template <class T>
  TUSSOCK_DEVICE T operator()(T a, T b) const {
    return smaller(a, b);
  }
};

/// Combines the values of all threads of the block, and gives each the result. It is also a barrier.
template <class Block, class T, class Combine>
TUSSOCK_DEVICE T reduce_block(Block& block, T value, const Combine& combine) {
  static_assert(sizeof(T) * kWarp <= kScratchBytes);
  for (std::uint32_t distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, block.shuffle(value, lane_of(block) ^ distance));
  }
  const Span<T> by_warp = block.template shared<T>(0, block.threads() / kWarp);
  if (lane_of(block) == 0) by_warp[block.thread() / kWarp] = value;
  block.sync();
  value = by_warp[0];
  for (std::uint32_t warp = 1; warp < by_warp.size; ++warp) value = combine(value, by_warp[warp]);
  block.sync();
  return value;
}

/// The sum of the values of the lanes up to and including this one.
template <class Block, class T>
TUSSOCK_DEVICE T sum_along_warp(Block& block, T value) {
  for (std::uint32_t distance = 1; distance < kWarp; distance *= 2) {
    const T earlier = block.shuffle(value, (lane_of(block) - distance) % kWarp);
    if (lane_of(block) >= distance) value += earlier;
  }
  return value;
}

struct PartialSum {
  std::int32_t part;
  std::int32_t whole;
};

/// The sum of the values of the threads up to and including this one, and of all.
template <class Block>
TUSSOCK_DEVICE PartialSum sum_along_block(Block& block, std::int32_t value) {
  PartialSum sum = {sum_along_warp(block, value), 0};
  const Span<std::int32_t> by_warp = block.template shared<std::int32_t>(0, block.threads() / kWarp);
  if (lane_of(block) == kWarp - 1) by_warp[block.thread() / kWarp] = sum.part;
  block.sync();
  for (std::uint32_t warp = 0; warp < by_warp.size; ++warp) {
    sum.whole += by_warp[warp];
    if (warp < block.thread() / kWarp) sum.part += by_warp[warp];
  }
  block.sync();
  return sum;
}

/// A 64-bit sum in shared memory as two native atomics; a 64-bit one would be a compare-and-swap loop.
template <class Block>
TUSSOCK_DEVICE void add_in_halves(Block& block, std::uint32_t& low, std::uint32_t& high, std::int64_t value) {
  const auto low_part = static_cast<std::uint32_t>(value);
  const bool carries = block.atomic_add(low, low_part) + low_part < low_part;
  block.atomic_add(high, static_cast<std::uint32_t>(value >> 32) + (carries ? 1U : 0U));
}

TUSSOCK_DEVICE std::int64_t join_halves(std::uint32_t low, std::uint32_t high) {
  return static_cast<std::int64_t>(std::uint64_t{high} << 32 | low);
}

}  // namespace tussock::cuda
