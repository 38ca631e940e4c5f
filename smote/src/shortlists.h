#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/elementary.h"

namespace tussock::neighbors {

/// For each of the first rows of a set, the few other rows with the smallest lower bounds on their distance.
class Shortlists {
 public:
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();

  /// A bound and a row as one integer in the order of the bounds, so that a list is kept sorted with no
  /// branch.
  struct Entry {
    std::int64_t key;

    Entry(float bound, std::uint32_t row) : key(order_key(bound) * (std::int64_t{1} << 32) + row) {}
    /// Infinite while the place is free.
    float bound() const { return key_value(static_cast<std::int32_t>(key >> 32)); }
    std::uint32_t row() const { return static_cast<std::uint32_t>(key); }
  };

  /// Rows from `listed` up to `rows` have no list, and a cutoff that nothing passes.
  Shortlists(std::size_t listed, std::size_t rows, std::size_t length)
      : length_(length), entries_(listed * length, Entry(kInfinity, 0)), cutoffs_(rows, -kInfinity) {
    std::fill_n(cutoffs_.begin(), listed, kInfinity);
  }

  /// By row. No row that is missing from a list has a bound below its cutoff.
  const float* cutoffs() const { return cutoffs_.data(); }
  /// In ascending order.
  std::span<const Entry> of(std::size_t row) const { return {&entries_[row * length_], length_}; }

  void offer(std::size_t row, std::size_t other, float bound) {
    if (!(bound < cutoffs_[row])) return;
    Entry* list = &entries_[row * length_];
    std::int64_t carried = Entry(bound, other).key;
    for (std::size_t place = 0, length = length_; place < length; ++place) {
      const std::int64_t held = list[place].key;
      list[place].key = smaller(held, carried);
      carried = larger(held, carried);
    }
    cutoffs_[row] = list[length_ - 1].bound();
  }

 private:
  std::size_t length_;
  std::vector<Entry> entries_;
  std::vector<float> cutoffs_;
};

}  // namespace tussock::neighbors
