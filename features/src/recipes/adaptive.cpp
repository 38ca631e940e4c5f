// The `adaptive` recipe: time, spectral and wavelet features of the vertical acceleration, less its mean.
#include <algorithm>
#include <array>
#include <cmath>

#include "fail.h"
#include "names.h"
#include "recipes/moments.h"
#include "recipes/periodogram.h"
#include "recipes/wavelet.h"
#include "tussock/extractor.h"

namespace tussock {
namespace {

constexpr std::array<const char*, kTimeFeatures> kTimeNames = {
    "mean_abs", "root_amplitude", "max_abs", "min",     "peak_to_peak", "max", "mean_square",
    "rms",      "crest",          "std",     "kurtosis"};

std::array<double, kTimeFeatures> time_features(std::span<const double> centred, const Moments& moments) {
  if (moments.deviation == 0) return {};
  const auto [mean_magnitude, mean_root] = mean_sizes(centred);
  const auto count = static_cast<double>(centred.size());
  const double lowest = moments.minimum - moments.mean;
  const double highest = moments.maximum - moments.mean;
  const double peak = std::max(-lowest, highest);
  const double rms = moments.deviation;
  return {mean_magnitude,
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
