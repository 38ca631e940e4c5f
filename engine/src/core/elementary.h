// Our own exp and log: the C library's and CUDA's differ from each other in the last bit.
#pragma once

#include <cmath>

#include "core/portable.h"

namespace tussock {

TUSSOCK_INLINE float magnitude(float value) {
  return same_bits<float>(same_bits<std::uint32_t>(value) & 0x7fffffffU);
}
TUSSOCK_INLINE double magnitude(double value) { return value < 0 ? -value : value; }

/// IEEE 754 fixes its result.
TUSSOCK_INLINE float square_root(float value) { return sqrtf(value); }

/// For exponents from -126 to 127.
TUSSOCK_INLINE float float_power_of_two(int exponent) { return same_bits<float>((exponent + 127) << 23); }

/// For exponents from -1022 to 1023.
TUSSOCK_INLINE double power_of_two(int exponent) {
  return same_bits<double>(static_cast<std::int64_t>(exponent + 1023) << 52);
}

/// floor(log2 |value|) for a normal float; -127 for zero and 128 for infinity and NaN.
TUSSOCK_INLINE int exponent_of(float value) {
  return static_cast<int>((same_bits<std::uint32_t>(value) >> 23) & 0xff) - 127;
}

TUSSOCK_INLINE std::int32_t flip_negative(std::int32_t bits) { return bits ^ ((bits >> 31) & 0x7fffffff); }

/// Integers in the order of the floats, with one key for both zeros. They sort, and take minima in SIMD lanes
/// and atomics, without the pitfalls of floats.
TUSSOCK_INLINE std::int32_t order_key(float value) {
  return flip_negative(same_bits<std::int32_t>(value + 0.0F));
}
TUSSOCK_INLINE float key_value(std::int32_t key) { return same_bits<float>(flip_negative(key)); }

/// For a value above 0.
TUSSOCK_INLINE int bit_length(std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(value));
#else
  return 64 - __builtin_clzll(value);
#endif
}

/// e^x to two units in the last place. It saturates at x = ±80, so no result is subnormal or infinite.
TUSSOCK_INLINE float exponential(float x) {
  constexpr float kLimit = 80;
  constexpr float kLog2E = 1.44269504F;
  constexpr float kLn2High = 0.693359375F;  // Has few bits, so that its product with `twos` is exact.
  constexpr float kLn2Low = -2.12194440e-4F;
  constexpr float kRounder = 0x1.8p23F;  // Adding and subtracting it rounds to the nearest integer.
  x = x > -kLimit ? x : -kLimit;
  x = x < kLimit ? x : kLimit;
  const float twos = (x * kLog2E + kRounder) - kRounder;
  const float rest = (x - twos * kLn2High) - twos * kLn2Low;
  float series = 1.0F / 5040;
  series = series * rest + 1.0F / 720;
  series = series * rest + 1.0F / 120;
  series = series * rest + 1.0F / 24;
  series = series * rest + 1.0F / 6;
  series = series * rest + 0.5F;
  series = series * rest + 1.0F;
  series = series * rest + 1.0F;
  return series * float_power_of_two(static_cast<int>(twos));
}

/// ln x for a positive normal float, from the series of 2 atanh((m - 1) / (m + 1)) for its mantissa m.
TUSSOCK_INLINE float logarithm(float x) {
  constexpr std::int32_t kHalfRootTwo = 0x3f3504f3;  // Centres the mantissa on 1.
  constexpr float kLn2 = 0.693147181F;
  const auto bits = same_bits<std::int32_t>(x);
  const std::int32_t twos = (bits - kHalfRootTwo) >> 23;
  const auto mantissa = same_bits<float>(bits - twos * (1 << 23));
  const float ratio = (mantissa - 1) / (mantissa + 1);
  const float square = ratio * ratio;
  const float series = (((square * (1.0F / 9) + 1.0F / 7) * square + 0.2F) * square + 1.0F / 3) * square + 1;
  return static_cast<float>(twos) * kLn2 + 2 * ratio * series;
}

}  // namespace tussock
