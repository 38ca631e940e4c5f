// Counter-based random numbers. A draw is a pure function of a key and a counter, so it does not depend
// on which thread, device or process makes it, or in what order.
#pragma once

#include "core/portable.h"

namespace tussock {

/// A key for one part of what `key` stands for: a tree of a seed, a child of a node. SplitMix64's mixer.
TUSSOCK_INLINE std::uint64_t derive_key(std::uint64_t key, std::uint64_t part) {
  std::uint64_t bits = key + (part + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

/// 32 random bits, in 32-bit arithmetic because a row's draws fill SIMD lanes. Half of the key enters
/// midway, so that two keys never give shifted copies of one sequence.
TUSSOCK_INLINE std::uint32_t random_bits(std::uint64_t key, std::uint32_t counter) {
  std::uint32_t bits = (counter + static_cast<std::uint32_t>(key)) * 0x9e3779b9U;
  bits = (bits ^ (bits >> 16) ^ static_cast<std::uint32_t>(key >> 32)) * 0x85ebca6bU;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

/// Uniform in [0, bound).
TUSSOCK_INLINE std::uint32_t random_below(std::uint64_t key, std::uint32_t counter, std::uint32_t bound) {
  return static_cast<std::uint32_t>((std::uint64_t{random_bits(key, counter)} * bound) >> 32);
}

/// Uniform in [0, 1).
TUSSOCK_INLINE float random_fraction(std::uint64_t key, std::uint32_t counter) {
  return static_cast<float>(static_cast<std::int32_t>(random_bits(key, counter) >> 8)) * 0x1p-24F;
}

/// A Feistel network: a random permutation of the least power of four that has room for `size` items.
struct Scramble {
  int half_bits = 2;

  TUSSOCK_INLINE explicit Scramble(std::uint32_t size) {
    while (domain() < size) ++half_bits;
  }
  TUSSOCK_INLINE std::uint64_t domain() const { return std::uint64_t{1} << (2 * half_bits); }

  TUSSOCK_INLINE std::uint32_t operator()(std::uint64_t key, std::uint32_t index) const {
    constexpr std::uint32_t kRounds = 6;
    const std::uint32_t mask = (1U << half_bits) - 1;
    std::uint32_t high = index >> half_bits;
    std::uint32_t low = index & mask;
    for (std::uint32_t round = 0; round < kRounds; ++round) {
      const std::uint32_t mixed = (high + random_bits(key, low * kRounds + round)) & mask;
      high = low;
      low = mixed;
    }
    return (high << half_bits) | low;
  }
};

/// Where `index` lands in a random permutation of [0, size). It is scrambled until it is in range; nothing is
/// stored or sorted.
TUSSOCK_INLINE std::uint32_t random_rank(std::uint64_t key, std::uint32_t index, std::uint32_t size) {
  const Scramble scramble(size);
  do {
    index = scramble(key, index);
  } while (index >= size);
  return index;
}

}  // namespace tussock
