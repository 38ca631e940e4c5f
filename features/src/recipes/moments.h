// Summaries of one channel's samples, which every recipe builds on.
#pragma once

#include <array>
#include <span>

namespace tussock {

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

struct MeanSizes {
  double magnitude;
  double root;  ///< Of the magnitude.
};

MeanSizes mean_sizes(std::span<const double> samples);

}  // namespace tussock
