// A sum of real numbers that is the same in any order. Each term is rounded to 24 bits and added, as an
// integer, to the bucket for its exponent; a bucket holds 2^31 terms without overflow.
#pragma once

#include "core/elementary.h"

namespace tussock {

struct ExactSum {
  static constexpr int kBuckets = 256;
  static constexpr int kExponentsPerBucket = 8;
  static constexpr int kDroppedBits = 29;

  struct Term {
    int bucket;
    std::int64_t amount;
  };

  std::int64_t buckets[kBuckets] = {};

  static TUSSOCK_INLINE Term split(double value) {
    const auto bits = same_bits<std::int64_t>(value);
    const int exponent = static_cast<int>(bits >> 52) & 0x7ff;
    if (exponent == 0) return {0, 0};
    const std::int64_t mantissa = (bits & ((1LL << 52) - 1)) | (1LL << 52);
    const std::int64_t rounded = (mantissa + (1LL << (kDroppedBits - 1))) >> kDroppedBits;
    const std::int64_t amount = rounded << (exponent % kExponentsPerBucket);
    return {exponent / kExponentsPerBucket, bits < 0 ? -amount : amount};
  }

  void add(double value) {
    const Term term = split(value);
    buckets[term.bucket] += term.amount;
  }

  void add(const ExactSum& other) {
    for (int bucket = 0; bucket < kBuckets; ++bucket) buckets[bucket] += other.buckets[bucket];
  }

  double value() const { return value_of(buckets); }

  static TUSSOCK_INLINE double value_of(const std::int64_t* buckets) {
    double total = 0;
    for (int bucket = 1; bucket < kBuckets; ++bucket) {
      total += static_cast<double>(buckets[bucket]) * power_of_two(kDroppedBits - 52) *
               power_of_two(bucket * kExponentsPerBucket - 1023);
    }
    return total;
  }
};

}  // namespace tussock
