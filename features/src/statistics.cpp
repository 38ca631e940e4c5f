// The `statistics` recipe: six moments and extremes of each channel.
//
// Moments take two passes. The first finds the mean relative to the first sample, and the second sums powers
// of the deviations from it, so a large offset such as gravity costs no precision.
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tussock/extractor.h"

namespace tussock {
namespace {

/// Sample i always adds to lane i % 4. Eigen's own sums are ordered by the instruction set and by the
/// samples' address, and so would give other bits live than in training.
constexpr std::size_t kLanes = 4;
using Lanes = Eigen::Array<double, kLanes, 1>;

/// A channel whose range is this small beside its size varies only by rounding.
constexpr double kFlatRange = 8 * std::numeric_limits<double>::epsilon();

constexpr std::array kSuffixes = {"_mean", "_std", "_max", "_min", "_skew", "_kurtosis"};

double total(const Lanes& lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

/// Calls add(values, used) over all samples. Lanes past the end repeat the first sample, with `used` 0.
template <class Add>
void for_each_lanes(std::span<const double> samples, const Add& add) {
  const std::size_t whole = samples.size() - samples.size() % kLanes;
  for (std::size_t at = 0; at < whole; at += kLanes) add(Lanes::Map(&samples[at]), 1.0);
  Lanes rest = Lanes::Constant(samples.front());
  Lanes used = Lanes::Zero();
  for (std::size_t at = whole; at < samples.size(); ++at) {
    rest[at - whole] = samples[at];
    used[at - whole] = 1;
  }
  add(rest, used);
}

std::array<double, kSuffixes.size()> describe(std::span<const double> samples) {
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

class StatisticsExtractor final : public FeatureExtractor {
 public:
  explicit StatisticsExtractor(const WindowLayout& layout) : channels_(layout.channels) {}

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const ChannelLayout& channel : channels_) {
      for (const char* suffix : kSuffixes) names.push_back(channel.name + suffix);
    }
    return names;
  }

  void compute(WindowSamples window, std::span<float> features) override {
    auto next = features.begin();
    for (const std::span<const double> samples : window)
      next = std::ranges::copy(describe(samples), next).out;
  }

 private:
  std::vector<ChannelLayout> channels_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> make_statistics_extractor(const WindowLayout& layout) {
  return std::make_unique<StatisticsExtractor>(layout);
}

}  // namespace tussock
