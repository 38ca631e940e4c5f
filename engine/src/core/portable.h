// Everything in core/ is compiled for the host and for CUDA devices, and uses only plain IEEE operations
// in one fixed order, so that every back end computes the same bits.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define TUSSOCK_INLINE __host__ __device__ __forceinline__
#else
#define TUSSOCK_INLINE inline __attribute__((always_inline))
#endif

namespace tussock {

template <class T>
TUSSOCK_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TUSSOCK_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
TUSSOCK_INLINE constexpr T ceil_divide(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class To, class From>
TUSSOCK_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(to));
  return to;
}

TUSSOCK_INLINE bool is_missing(float value) { return value != value; }

}  // namespace tussock
