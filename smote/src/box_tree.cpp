#include "box_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "core/portable.h"
#include "core/random.h"

namespace tussock::neighbors {
namespace {

/// Rows that only fill a group are out of any reach.
constexpr float kFarAway = std::numeric_limits<float>::infinity();

/// Of identical rows only the first k + 1 can be anyone's neighbour. Leaving the rest out keeps a table full
/// of repeats from costing the square of its size, since ties cannot be pruned.
std::vector<std::uint32_t> rows_without_repeats(MatrixView points, std::size_t k) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> hashed(points.rows);
  for (std::uint32_t row = 0; row < points.rows; ++row) {
    std::uint64_t hash = 0;
    for (std::size_t column = 0; column < points.columns; ++column) {
      hash = derive_key(hash, same_bits<std::uint32_t>(points(row, column)));
    }
    hashed[row] = {hash, row};
  }
  std::ranges::sort(hashed);
  const auto are_same = [&](std::uint32_t row, std::uint32_t other) {
    for (std::size_t column = 0; column < points.columns; ++column) {
      if (points(row, column) != points(other, column)) return false;
    }
    return true;
  };
  std::vector<std::uint32_t> rows;
  std::size_t repeats = 0;
  for (const auto& [hash, row] : hashed) {
    repeats = !rows.empty() && are_same(rows.back(), row) ? repeats + 1 : 0;
    if (repeats <= k) rows.push_back(row);
  }
  return rows;
}

/// By variance in a sample, which an outlier sways less than it would the range.
std::size_t widest_axis(const Matrix& points, std::span<const std::uint32_t> rows) {
  constexpr std::size_t kSamples = 64;
  std::vector<double> sums(points.columns);
  std::vector<double> squares(points.columns);
  const std::size_t samples = std::min(rows.size(), kSamples);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::span<const float> point = points.row(rows[sample * rows.size() / samples]);
    for (std::size_t axis = 0; axis < points.columns; ++axis) {
      sums[axis] += point[axis];
      squares[axis] += double{point[axis]} * point[axis];
    }
  }
  for (std::size_t axis = 0; axis < points.columns; ++axis)
    squares[axis] -= sums[axis] * sums[axis] / samples;
  return std::ranges::max_element(squares) - squares.begin();
}

/// Cuts at powers of two, so that every aligned run of 16, 256, 4,096... rows is one cell of the k-d tree.
void arrange_in_cells(const Matrix& points, std::span<std::uint32_t> rows) {
  if (rows.size() <= kGroupRows) return;
  const std::size_t axis = widest_axis(points, rows);
  const std::size_t cut = std::bit_floor(rows.size() - 1);
  std::ranges::nth_element(rows, rows.begin() + cut, {},
                           [&](std::uint32_t row) { return points(row, axis); });
  arrange_in_cells(points, rows.first(cut));
  arrange_in_cells(points, rows.subspan(cut));
}

std::vector<std::uint32_t> tree_order(const SearchSpace& space, std::size_t k) {
  std::vector<std::uint32_t> rows = rows_without_repeats(space.points(), k);
  arrange_in_cells(space.rough(), rows);
  return rows;
}

/// One corner of the box around each group of `rows`; `pick` chooses the smaller or the larger of two values.
template <class Pick>
Matrix group_corners(const Matrix& corners, std::span<const std::uint32_t> rows, Pick pick) {
  Matrix grouped{ceil_divide(rows.size(), kGroupRows), corners.columns};
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::span<float> corner = grouped.row(at / kGroupRows);
    if (at % kGroupRows == 0) std::ranges::copy(corners.row(rows[at]), corner.begin());
    std::ranges::transform(corner, corners.row(rows[at]), corner.begin(), pick);
  }
  return grouped;
}

}  // namespace

BoxTree::BoxTree(const SearchSpace& space, std::size_t k)
    : rough_(space.rough()), order_(tree_order(space, k)), points_(rough_, order_, kGroupRows, kFarAway) {
  Matrix lows;
  Matrix highs;
  for (std::vector<std::uint32_t> children = order_; children.size() > kGroupRows;) {
    lows = group_corners(levels_.empty() ? rough_ : lows, children, std::ranges::min);
    highs = group_corners(levels_.empty() ? rough_ : highs, children, std::ranges::max);
    children.resize(lows.rows);
    std::iota(children.begin(), children.end(), 0);
    levels_.push_back({{lows, children, kGroupRows, kFarAway}, {highs, children, kGroupRows, kFarAway}});
  }
}

void BoxTree::visit(std::size_t level, std::size_t group, Nearest& nearest) const {
  const PackedRows& lows = level == 0 ? points_ : levels_[level - 1].lows;
  const PackedRows& highs = level == 0 ? points_ : levels_[level - 1].highs;
  const std::size_t first = group * kGroupRows;
  std::array<float, kGroupRows> distances;
  std::uint32_t waiting = group_distances(rough_.row(nearest.query()).data(), lows, highs, first,
                                          nearest.reach(), distances.data());
  while (waiting != 0) {
    // The closest child goes first, as it shrinks the reach most.
    int closest = std::countr_zero(waiting);
    for (std::uint32_t rest = waiting & (waiting - 1); rest != 0; rest &= rest - 1) {
      const int child = std::countr_zero(rest);
      closest = distances[child] < distances[closest] ? child : closest;
    }
    if (distances[closest] > nearest.reach()) return;
    waiting &= ~(1U << closest);
    if (level == 0) {
      nearest.offer(order_[first + closest]);
    } else {
      visit(level - 1, first + closest, nearest);
    }
  }
}

}  // namespace tussock::neighbors
