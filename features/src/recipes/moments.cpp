// Moments take two passes. The first finds the mean relative to the first sample, and the second sums powers
// of the deviations from it, so a large offset such as gravity costs no precision.
#include "recipes/moments.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recipes/moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sample i always goes to lane i % 4, so that neither the instruction set nor the samples' address changes
/// a bit.
constexpr std::size_t kLanes = 4;
/// The next window usually follows in memory, and passes over this one leave the processor no pattern to go
/// by.
constexpr std::size_t kSamplesAhead = 256;
using Tag = hn::CappedTag<double, kLanes>;
using Vector = hn::Vec<Tag>;
using Lanes = std::array<double, kLanes>;

HWY_INLINE double total(const Lanes& lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

/// Calls add(tallies, values, used) over all samples, and returns the tallies. Lanes past the end repeat the
/// first sample, with `used` 0.
template <std::size_t Count, class Add>
HWY_INLINE std::array<Lanes, Count> tally(std::span<const double> samples,
                                          const std::array<double, Count>& starts, const Add& add) {
  const Tag d;
  const std::size_t whole = samples.size() - samples.size() % kLanes;
  std::array<Lanes, Count> found;
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    Vector tallies[Count];
    for (std::size_t at = 0; at < Count; ++at) tallies[at] = hn::Set(d, starts[at]);
    for (std::size_t at = lane; at < whole; at += kLanes) {
      __builtin_prefetch(&samples[at] + kSamplesAhead);
      add(tallies, hn::LoadU(d, &samples[at]), hn::Set(d, 1));
    }
    if (whole + lane < samples.size()) {
      Lanes rest;
      for (std::size_t at = 0; at < kLanes; ++at)
        rest[at] = samples[whole + at < samples.size() ? whole + at : 0];
      add(tallies, hn::LoadU(d, &rest[lane]),
          hn::IfThenElseZero(hn::FirstN(d, samples.size() - whole - lane), hn::Set(d, 1)));
    }
    for (std::size_t at = 0; at < Count; ++at) hn::StoreU(tallies[at], d, &found[at][lane]);
  }
  return found;
}

Moments find_moments(std::span<const double> samples) {
  // A channel whose range is this small beside its size varies only by rounding.
  constexpr double kFlatRange = 8 * std::numeric_limits<double>::epsilon();
  const Tag d;
  const auto count = static_cast<double>(samples.size());
  const double origin = samples.front();
  const auto [offsets, highs, lows] =
      tally<3>(samples, {0, origin, origin}, [&](Vector* seen, Vector values, Vector) HWY_ATTR {
        seen[0] = hn::Add(seen[0], hn::Sub(values, hn::Set(d, origin)));
        seen[1] = hn::Max(seen[1], values);
        seen[2] = hn::Min(seen[2], values);
      });
  const double mean_offset = total(offsets) / count;
  const double mean = origin + mean_offset;
  // Targets differ on which of 0 and -0 is the greater, and adding 0 leaves only the first.
  const double maximum = std::ranges::max(highs) + 0.0;
  const double minimum = std::ranges::min(lows) + 0.0;
  const double range = maximum - minimum;
  if (range <= kFlatRange * std::abs(mean) + std::numeric_limits<double>::min()) {
    return {mean, 0, maximum, minimum, 0, 0};
  }

  // Deviations are measured in ranges, so that their fourth powers neither overflow nor vanish.
  const Vector per_range = hn::Set(d, 1 / range);
  const auto [squares, cubes, fourths] =
      tally<3>(samples, {}, [&](Vector* sums, Vector values, Vector used) HWY_ATTR {
        const Vector offset = hn::Sub(hn::Sub(values, hn::Set(d, origin)), hn::Set(d, mean_offset));
        const Vector deviation = hn::Mul(offset, hn::Mul(per_range, used));
        const Vector square = hn::Mul(deviation, deviation);
        sums[0] = hn::Add(sums[0], square);
        sums[1] = hn::Add(sums[1], hn::Mul(square, deviation));
        sums[2] = hn::Add(sums[2], hn::Mul(square, square));
      });
  const double variance = total(squares) / count;
  const double skewness = total(cubes) / count / (variance * std::sqrt(variance));
  const double excess_kurtosis = total(fourths) / count / (variance * variance) - 3;
  return {mean, std::sqrt(variance) * range, maximum, minimum, skewness, excess_kurtosis};
}

MeanSizes find_mean_sizes(std::span<const double> samples) {
  const auto [magnitudes, roots] =
      tally<2>(samples, {}, [](Vector* sums, Vector values, Vector used) HWY_ATTR {
        const Vector magnitude = hn::Mul(hn::Abs(values), used);
        sums[0] = hn::Add(sums[0], magnitude);
        sums[1] = hn::Add(sums[1], hn::Sqrt(magnitude));
      });
  const auto count = static_cast<double>(samples.size());
  return {total(magnitudes) / count, total(roots) / count};
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(find_moments);
HWY_EXPORT(find_mean_sizes);

Moments describe(std::span<const double> samples) { return HWY_DYNAMIC_DISPATCH(find_moments)(samples); }

MeanSizes mean_sizes(std::span<const double> samples) {
  return HWY_DYNAMIC_DISPATCH(find_mean_sizes)(samples);
}

}  // namespace tussock
#endif
