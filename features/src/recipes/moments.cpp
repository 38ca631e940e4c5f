// Moments take two passes. The first finds the mean relative to the first sample, and the second sums powers
// of the deviations from it, so a large offset such as gravity costs no precision.
#include "recipes/moments.h"

#include <cmath>
#include <limits>

namespace tussock {

Moments describe(std::span<const double> samples) {
  // A channel whose range is this small beside its size varies only by rounding.
  constexpr double kFlatRange = 8 * std::numeric_limits<double>::epsilon();
  const auto count = static_cast<double>(samples.size());
  const double origin = samples.front();
  Lanes offsets = Lanes::Zero();
  Lanes highs = Lanes::Constant(origin);
  Lanes lows = highs;
  for_each_lanes(samples, [&](const Lanes& values, const auto&) {
    offsets += values - origin;
    highs = highs.max(values);
    lows = lows.min(values);
  });
  const double mean_offset = total(offsets) / count;
  const double mean = origin + mean_offset;
  const double maximum = highs.maxCoeff();
  const double minimum = lows.minCoeff();
  const double range = maximum - minimum;
  if (range <= kFlatRange * std::abs(mean) + std::numeric_limits<double>::min()) {
    return {mean, 0, maximum, minimum, 0, 0};
  }

  // Deviations are measured in ranges, so that their fourth powers neither overflow nor vanish.
  const double per_range = 1 / range;
  Lanes squares = Lanes::Zero();
  Lanes cubes = Lanes::Zero();
  Lanes fourths = Lanes::Zero();
  for_each_lanes(samples, [&](const Lanes& values, const auto& used) {
    const Lanes deviation = (values - origin - mean_offset) * (per_range * used);
    const Lanes square = deviation * deviation;
    squares += square;
    cubes += square * deviation;
    fourths += square * square;
  });
  const double variance = total(squares) / count;
  const double skewness = total(cubes) / count / (variance * std::sqrt(variance));
  const double excess_kurtosis = total(fourths) / count / (variance * variance) - 3;
  return {mean, std::sqrt(variance) * range, maximum, minimum, skewness, excess_kurtosis};
}

}  // namespace tussock
