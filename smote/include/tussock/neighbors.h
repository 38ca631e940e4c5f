#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tussock/matrix.h"

namespace tussock {

/// One column's term of a squared distance: (scale * (a - b))^2, or for categories scale^2 if they differ.
struct DistanceTerm {
  double scale = 1;
  bool categorical = false;
};

/// For each of `queries`, the k other rows of `points` that are nearest to it, nearest first and ties by row
/// number: queries.size() * k row numbers. Exact: distances are the sums of `terms`, one for each column,
/// taken in order in double precision. Throws Error unless points are finite and 0 < k < points.rows.
std::vector<std::uint32_t> nearest_neighbors(MatrixView points, std::span<const DistanceTerm> terms,
                                             std::span<const std::uint32_t> queries, std::size_t k,
                                             int threads = 0);

}  // namespace tussock
