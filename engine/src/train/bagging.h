#pragma once

#include "train/problem.h"

namespace tussock {

/// The rows that one tree drew, each once, in order of class and then of row.
struct Samples {
  std::vector<std::uint32_t> rows;
  std::vector<float> labels;
  std::vector<float> weights;  ///< The row's weight times the number of times that it was drawn.
};

/// Draws the rows of each tree of a forest.
class Bagging {
 public:
  Bagging(const Problem& problem, const Params& params);

  std::uint64_t key_of_tree(std::size_t tree) const;
  /// No tree has more.
  std::size_t most_samples() const;
  /// Reuses the memory of `samples`.
  void draw(std::size_t tree, Samples& samples) const;

 private:
  /// A range of `order_`, and the number of draws from it.
  struct Stratum {
    std::uint32_t begin;
    std::uint32_t size;
    std::uint32_t draws;
  };

  Dataset data_;
  std::uint64_t seed_;
  std::vector<std::uint32_t> order_;
  std::vector<Stratum> strata_;  ///< Empty if every tree takes every row.
};

}  // namespace tussock
