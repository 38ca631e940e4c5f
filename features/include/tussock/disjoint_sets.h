#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace tussock {

/// Union-find over the numbers below `size`, for recordings that belong together.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// The lowest number in the set that holds `member`.
  std::size_t first(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::size_t one, std::size_t other) {
    one = first(one);
    other = first(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace tussock
