// The two distances of the neighbour search. The exact one, in double, alone decides who is a neighbour. The
// rough one, in float32 and in any order of operations, only rules rows out, and with a margin that covers
// its rounding; so the result is the same on every instruction set.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "data/float_rows.h"
#include "tussock/neighbors.h"

namespace tussock::neighbors {

class SearchSpace {
 public:
  SearchSpace(MatrixView points, std::span<const DistanceTerm> terms, int threads);

  MatrixView points() const { return points_; }
  double exact_distance(std::uint32_t row, std::uint32_t other) const;

  /// The points centred and scaled, with categories one-hot. Apart from rounding, the squared Euclidean
  /// distance of two of these rows is at most a fixed multiple of their exact distance.
  const Matrix& rough() const { return rough_; }
  double squared_norm(std::uint32_t row) const { return squared_norms_[row]; }
  /// Bounds the relative error of a float32 sum of products over a rough row, with room for a few more steps.
  double relative_error() const;
  /// No point within the exact `distance` of `row` has a rough distance above this.
  float reach(std::uint32_t row, double distance) const;

 private:
  MatrixView points_;
  FloatRows rows_;
  std::vector<double> scales_;
  bool has_categories_ = false;
  std::span<const DistanceTerm> terms_;
  double magnification_ = 1;
  Matrix rough_;
  std::vector<double> squared_norms_;
};

/// The k nearest to one row, among those offered so far.
class Nearest {
 public:
  Nearest(const SearchSpace& space, std::size_t k) : space_(&space), k_(k) {}

  void start(std::uint32_t query);
  std::uint32_t query() const { return query_; }
  /// A row whose rough distance is above this need not be offered. Finite.
  float reach() const { return reach_; }
  /// Each row may be offered once. The query itself is passed over.
  void offer(std::uint32_t row);
  void copy_to(std::uint32_t* rows) const;

 private:
  const SearchSpace* space_;
  std::size_t k_;
  std::uint32_t query_ = 0;
  float reach_ = 0;
  std::vector<std::pair<double, std::uint32_t>> best_;  ///< Ascending.
};

}  // namespace tussock::neighbors
