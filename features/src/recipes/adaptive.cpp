// The `adaptive` recipe: time, spectral and wavelet features of the vertical acceleration, less its mean.
#include <algorithm>
#include <array>
#include <cmath>

#include "fail.h"
#include "names.h"
#include "recipes/moments.h"
#include "recipes/periodogram.h"
#include "tussock/extractor.h"

namespace tussock {
namespace {

constexpr std::array<const char*, kTimeFeatures> kTimeNames = {
    "mean_abs", "root_amplitude", "max_abs", "min",     "peak_to_peak", "max", "mean_square",
    "rms",      "crest",          "std",     "kurtosis"};

std::array<double, kTimeFeatures> time_features(std::span<const double> centred, const Moments& moments) {
  if (moments.deviation == 0) return {};
  Lanes magnitudes = Lanes::Zero();
  Lanes roots = Lanes::Zero();
  for_each_lanes(centred, [&](const Lanes& values, const auto& used) {
    const Lanes magnitude = values.abs() * used;
    magnitudes += magnitude;
    roots += magnitude.sqrt();
  });
  const auto count = static_cast<double>(centred.size());
  const double mean_root = total(roots) / count;
  const double lowest = moments.minimum - moments.mean;
  const double highest = moments.maximum - moments.mean;
  const double peak = std::max(-lowest, highest);
  const double rms = moments.deviation;
  return {total(magnitudes) / count,
          mean_root * mean_root,
          peak,
          lowest,
          highest - lowest,
          highest,
          rms * rms,
          rms,
          peak / rms,
          rms * std::sqrt(count / (count - 1)),
          moments.excess_kurtosis + 3};
}

/// One level of the Daubechies-4 transform, with the signal mirrored at both ends.
class Wavelet {
 public:
  /// The method has 106 coefficients, which is what 100 samples give.
  static constexpr std::size_t kMostSamples = 100;

  explicit Wavelet(std::size_t samples) : size_((samples + kTaps - 1) / 2) {
    for (std::size_t at = 0; at < sources_.size(); ++at) {
      const std::size_t phase = (at + 2 * samples * kTaps - (kTaps - 2)) % (2 * samples);
      sources_[at] = phase < samples ? phase : 2 * samples - 1 - phase;
    }
  }

  /// Of the approximation, and of the detail.
  std::size_t size() const { return size_; }

  void compute(std::span<const double> samples, std::span<float> coefficients) const {
    // With even and odd samples apart, neighbouring outputs read neighbouring inputs, which vectorises.
    std::array<std::array<double, kExtended / 2>, 2> phases;
    for (std::size_t at = 0; at < kExtended / 2; ++at) {
      phases[0][at] = samples[sources_[2 * at]];
      phases[1][at] = samples[sources_[2 * at + 1]];
    }
    for (std::size_t at = 0; at < size_; ++at) {
      double approximation = 0;
      double detail = 0;
      for (std::size_t tap = 0; tap < kTaps; ++tap) {
        const double sample = phases[tap % 2][at + tap / 2];
        approximation += kScaling[tap] * sample;
        detail += (tap % 2 == 0 ? 1 : -1) * kScaling[kTaps - 1 - tap] * sample;
      }
      coefficients[at] = static_cast<float>(approximation);
      coefficients[size_ + at] = static_cast<float>(detail);
    }
  }

 private:
  static constexpr std::size_t kTaps = 8;
  static constexpr std::size_t kExtended = kMostSamples + 2 * (kTaps - 2);
  static constexpr std::array<double, kTaps> kScaling = {
      0.2303778133088965,   0.7148465705529157,   0.6308807679298589, -0.027983769416859854,
      -0.18703481171909309, 0.030841381835560764, 0.0328830116668852, -0.010597401785069032};

  std::size_t size_;
  std::array<std::size_t, kExtended> sources_ = {};  ///< The sample at each place of the mirrored signal.
};

class AdaptiveExtractor final : public FeatureExtractor {
 public:
  AdaptiveExtractor(const WindowLayout& layout, std::size_t channel)
      : channel_(channel),
        name_(layout.channels[channel].name),
        centred_(layout.samples(channel)),
        periodogram_(centred_.size(), layout.channels[channel].rate),
        wavelet_(std::min(centred_.size(), Wavelet::kMostSamples)) {}

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    append_names(names, name_, kTimeNames);
    append_numbered_names(names, name_ + "_psd", Periodogram::kBins);
    append_numbered_names(names, name_ + "_approximation", wavelet_.size());
    append_numbered_names(names, name_ + "_detail", wavelet_.size());
    return names;
  }

  void compute(WindowSamples window, std::span<float> features) override {
    const Moments moments = describe(window[channel_]);
    const double varies = moments.deviation > 0 ? 1 : 0;
    std::ranges::transform(window[channel_], centred_.begin(),
                           [&](double sample) { return (sample - moments.mean) * varies; });
    std::ranges::copy(time_features(centred_, moments), features.begin());
    periodogram_.compute(centred_, features.subspan<kTimeFeatures, Periodogram::kBins>());
    wavelet_.compute(centred_, features.subspan(kTimeFeatures + Periodogram::kBins));
  }

 private:
  std::size_t channel_;
  std::string name_;
  std::vector<double> centred_;
  Periodogram periodogram_;
  Wavelet wavelet_;
};

}  // namespace

std::size_t vertical_channel(const WindowLayout& layout) {
  const std::vector<std::size_t> named = layout.channels_with(Role::vertical);
  if (!named.empty()) return named.front();
  std::vector<std::size_t> fast = layout.channels_with(Role::none);
  std::erase_if(fast, [&](std::size_t at) { return layout.is_slow(at); });
  if (fast.size() > 1) {
    std::erase_if(fast,
                  [&](std::size_t at) { return !names_vertical_acceleration(layout.channels[at].name); });
  }
  if (fast.size() != 1)
    fail_usage("the adaptive recipe reads the vertical acceleration alone; name its channel with --vertical");
  return fast.front();
}

std::unique_ptr<FeatureExtractor> make_adaptive_extractor(const WindowLayout& layout) {
  return std::make_unique<AdaptiveExtractor>(layout, vertical_channel(layout));
}

}  // namespace tussock
