#pragma once

#include "core/exact_sum.h"
#include "kernels/block.h"

namespace tussock::cuda {

/// A block's part of an ExactSum, in shared memory. All its threads must construct and flush it.
template <class Block>
class BucketSum {
 public:
  TUSSOCK_DEVICE explicit BucketSum(Block& block)
      : block_(block), halves_(block.template shared<std::uint32_t>(0, 2 * ExactSum::kBuckets)) {
    static_assert(sizeof(ExactSum) <= kScratchBytes);
    for_each_in_block(block, halves_.size, [&](std::uint32_t at) { halves_[at] = 0; });
    block.sync();
  }

  TUSSOCK_DEVICE void add(double value) {
    const ExactSum::Term term = ExactSum::split(value);
    add_in_halves(block_, halves_[2 * term.bucket], halves_[2 * term.bucket + 1], term.amount);
  }

  TUSSOCK_DEVICE void flush(Span<std::int64_t> buckets) {
    block_.sync();
    for_each_in_block(block_, ExactSum::kBuckets, [&](std::uint32_t bucket) {
      const std::int64_t amount = join_halves(halves_[2 * bucket], halves_[2 * bucket + 1]);
      if (amount != 0) block_.atomic_add(buckets[bucket], amount);
    });
  }

 private:
  Block& block_;
  Span<std::uint32_t> halves_;
};

}  // namespace tussock::cuda
