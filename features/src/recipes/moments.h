// Summaries of one channel's samples, which every recipe builds on.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>

namespace tussock {

/// Sample i always adds to lane i % 4. Eigen's own sums are ordered by the instruction set and by the
/// samples' address, and so would give other bits live than in training.
inline constexpr std::size_t kLanes = 4;
using Lanes = Eigen::Array<double, kLanes, 1>;

inline double total(const Lanes& lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }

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

/// Population moments. The deviation, skewness and kurtosis of a flat channel are exactly 0.
struct Moments {
  static constexpr std::array kNames = {"mean", "std", "max", "min", "skew", "kurtosis"};

  double mean = 0;
  double deviation = 0;
  double maximum = 0;
  double minimum = 0;
  double skewness = 0;
  double excess_kurtosis = 0;

  std::array<double, kNames.size()> values() const {
    return {mean, deviation, maximum, minimum, skewness, excess_kurtosis};
  }
};

/// `samples` must not be empty.
Moments describe(std::span<const double> samples);

}  // namespace tussock
