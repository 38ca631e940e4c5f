// Sums over channels that share a rate, with one channel in each SIMD lane.
#pragma once

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "recipes/moments.h"

namespace tussock {

/// Works on z-scores of the samples, which float32 holds well whatever their unit and offset. A step is the
/// difference of two neighbouring samples, and a bend that of two steps.
struct Vibration {
  static constexpr std::size_t kMostChannels = 16;
  static constexpr std::size_t kFewestSamples = 4;
  static constexpr std::size_t kSegment = 32;
  static constexpr std::size_t kSegmentHop = 8;
  static constexpr std::size_t kBins = kSegment / 2 + 1;
  using ByChannel = std::array<float, kMostChannels>;

  Vibration(std::size_t channel_count, std::size_t sample_count);

  void load(std::size_t channel, std::span<const double> values, const Moments& moments);
  /// Fills the results from what was loaded.
  void analyse();

  std::size_t channels;
  std::size_t samples;
  std::array<float, kSegment> taper = {};
  std::vector<std::complex<float>> turns;
  /// By sample. Rows of zeros follow the last, so that a segment may always be read whole.
  std::vector<ByChannel> scores;
  std::vector<ByChannel> centred_steps;

  // The results are means, and all but the first are about the mean.
  ByChannel step_magnitude = {};
  ByChannel step_fourth_power = {};
  ByChannel bend_variance = {};
  std::array<ByChannel, kMostChannels> covariance = {};
  std::array<ByChannel, kMostChannels> step_covariance = {};
  /// Welch's method: the squared magnitudes of tapered segments' transforms, as logarithms of their means.
  std::array<ByChannel, kBins> log_power = {};
};

}  // namespace tussock
