#include "search_space.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "fail.h"
#include "parallel/parallel.h"

namespace tussock::neighbors {
namespace {

constexpr double kFloatRoundoff = 0x1p-24;
constexpr double kLargestFloat = std::numeric_limits<float>::max();
/// Leaves room above for sums of squares, and below for small distances.
constexpr double kLargestCoordinate = 0x1p40;
/// Further categories share these axes, which only makes the rough distance smaller.
constexpr std::size_t kMostCategoryAxes = 32;

/// How one column becomes rough coordinates.
struct Placement {
  std::size_t first_axis = 0;
  double centre = 0;
  std::vector<float> categories = {};  ///< Ascending; empty for a numeric column.
};

/// The margins grow with distance from the origin, so it is put among the points, whatever the outliers.
double typical_value(MatrixView points, std::size_t column) {
  constexpr std::size_t kSamples = 15;
  std::vector<float> sample(kSamples);
  for (std::size_t at = 0; at < kSamples; ++at) sample[at] = points(at * points.rows / kSamples, column);
  std::ranges::nth_element(sample, sample.begin() + kSamples / 2);
  return sample[kSamples / 2];
}

std::vector<float> categories_in(MatrixView points, std::size_t column) {
  std::vector<float> values(points.rows);
  for (std::size_t row = 0; row < points.rows; ++row) values[row] = points(row, column);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// At least the size of any coordinate before magnification.
double extent_of(MatrixView points, std::span<const DistanceTerm> terms) {
  std::vector<float> largest(points.columns, 0);
  bool finite = true;
  for (std::size_t row = 0; row < points.rows; ++row) {
    for (std::size_t column = 0; column < points.columns; ++column) {
      finite &= std::isfinite(points(row, column));
      largest[column] = std::max(largest[column], std::abs(points(row, column)));
    }
  }
  if (!finite) fail_data("the neighbour search needs finite values");
  double extent = 0;
  for (std::size_t column = 0; column < points.columns; ++column) {
    extent = std::max(
        extent, std::abs(terms[column].scale) * (terms[column].categorical ? 1 : 2.0 * largest[column]));
  }
  return extent;
}

/// In a fixed number of lanes, so that the sum neither waits on itself nor depends on the instruction set.
template <class Term>
double sum_of_squares(std::size_t count, const Term& term) {
  constexpr std::size_t kLanes = 8;
  double lanes[kLanes] = {};
  std::size_t first = 0;
  for (; first + kLanes <= count; first += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += term(first + lane) * term(first + lane);
  }
  double sum =
      ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
  for (; first < count; ++first) sum += term(first) * term(first);
  return sum;
}

}  // namespace

SearchSpace::SearchSpace(MatrixView points, std::span<const DistanceTerm> terms, int threads)
    : points_(points), terms_(terms), squared_norms_(points.rows) {
  rows_.assign(points);
  for (const DistanceTerm& term : terms) {
    scales_.push_back(term.scale);
    has_categories_ |= term.categorical;
  }
  if (const double extent = extent_of(points, terms); extent > 0)
    magnification_ = kLargestCoordinate / extent;
  std::vector<Placement> placements(points.columns);
  std::size_t axes = 0;
  for (std::size_t column = 0; column < points.columns; ++column) {
    Placement& placement = placements[column] = {axes, typical_value(points, column)};
    if (terms[column].categorical) placement.categories = categories_in(points, column);
    axes += std::clamp<std::size_t>(placement.categories.size(), 1, kMostCategoryAxes);
  }
  rough_ = Matrix{points.rows, axes};
  constexpr std::size_t kRowsPerBlock = 1024;
  parallel_blocks(points.rows, kRowsPerBlock, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      const float* values = rows_.row(row);
      float* coordinates = rough_.row(row).data();
      const auto placed = [&](std::size_t column, double offset) {
        return static_cast<float>(offset * scales_[column] * magnification_);
      };
      for (std::size_t column = 0; !has_categories_ && column < points.columns; ++column) {
        coordinates[column] = placed(column, values[column] - placements[column].centre);
      }
      for (std::size_t column = 0; has_categories_ && column < points.columns; ++column) {
        const auto& [first_axis, centre, categories] = placements[column];
        const std::size_t rank = std::ranges::lower_bound(categories, values[column]) - categories.begin();
        coordinates[first_axis + rank % kMostCategoryAxes] =
            placed(column, categories.empty() ? values[column] - centre : std::numbers::sqrt2 / 2);
      }
      squared_norms_[row] =
          sum_of_squares(axes, [coordinates](std::size_t axis) { return double{coordinates[axis]}; });
    }
  });
}

double SearchSpace::exact_distance(std::uint32_t row, std::uint32_t other) const {
  const float* first = rows_.row(row);
  const float* second = rows_.row(other);
  double sum = 0;
  for (std::size_t column = 0; column < terms_.size(); ++column) {
    double difference = double{first[column]} - second[column];
    if (has_categories_ && terms_[column].categorical) difference = difference == 0 ? 0 : 1;
    difference *= scales_[column];
    sum += difference * difference;
  }
  return sum;
}

// A sum of n products, in any order, is off by at most n u / (1 - n u) of the sum of their sizes, for
// roundoff u. That is below 2 n u for rows of up to eight million coordinates.
double SearchSpace::relative_error() const {
  constexpr double kFurtherSteps = 16;
  return 2 * (rough_.columns + kFurtherSteps) * kFloatRoundoff;
}

// Rounding to float32 moved each point by at most u times its norm, and a point within `radius` of the row
// has a norm of at most the row's plus the radius.
float SearchSpace::reach(std::uint32_t row, double distance) const {
  constexpr double kUnderflow = 0x1p-100;
  const double radius = std::sqrt(distance) * magnification_;
  const double widened = radius + 4 * kFloatRoundoff * (std::sqrt(squared_norms_[row]) + radius);
  return static_cast<float>(std::min(widened * widened * (1 + relative_error()) + kUnderflow, kLargestFloat));
}

void Nearest::start(std::uint32_t query) {
  query_ = query;
  reach_ = kLargestFloat;
  best_.clear();
}

void Nearest::offer(std::uint32_t row) {
  if (row == query_) return;
  const std::pair offered(space_->exact_distance(query_, row), row);
  if (best_.size() == k_) {
    if (best_.back() < offered) return;
    best_.pop_back();
  }
  best_.insert(std::ranges::upper_bound(best_, offered), offered);
  if (best_.size() == k_) reach_ = space_->reach(query_, best_.back().first);
}

void Nearest::copy_to(std::uint32_t* rows) const {
  for (const auto& [distance, row] : best_) *rows++ = row;
}

}  // namespace tussock::neighbors
