#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tussock::neighbors {

/// For each of the first rows of a set, the few other rows with the smallest lower bounds on their distance.
class Shortlists {
 public:
  static constexpr float kInfinity = std::numeric_limits<float>::infinity();

  struct Entry {
    float bound = kInfinity;  ///< Infinite while the place is free.
    std::uint32_t row = 0;
  };

  /// Rows from `listed` up to `rows` have no list, and a cutoff that nothing passes.
  Shortlists(std::size_t listed, std::size_t rows, std::size_t length)
      : length_(length), entries_(listed * length), cutoffs_(rows, -kInfinity) {
    std::fill_n(cutoffs_.begin(), listed, kInfinity);
  }

  /// By row. No row that is missing from a list has a bound below its cutoff.
  const float* cutoffs() const { return cutoffs_.data(); }
  /// In ascending order.
  std::span<const Entry> of(std::size_t row) const { return {&entries_[row * length_], length_}; }

  void offer(std::size_t row, std::size_t other, float bound) {
    if (!(bound < cutoffs_[row])) return;
    Entry* list = &entries_[row * length_];
    std::size_t place = length_ - 1;
    for (; place > 0 && list[place - 1].bound > bound; --place) list[place] = list[place - 1];
    list[place] = {bound, static_cast<std::uint32_t>(other)};
    cutoffs_[row] = list[length_ - 1].bound;
  }

 private:
  std::size_t length_;
  std::vector<Entry> entries_;
  std::vector<float> cutoffs_;
};

}  // namespace tussock::neighbors
