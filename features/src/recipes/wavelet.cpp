#include "recipes/wavelet.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recipes/wavelet.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

void filter_and_halve(const double* samples, const Wavelet::Sources& sources, std::size_t size,
                      float* coefficients) {
  constexpr std::size_t kTaps = Wavelet::kTaps;
  constexpr std::array<double, kTaps> kScaling = {
      0.2303778133088965,   0.7148465705529157,   0.6308807679298589, -0.027983769416859854,
      -0.18703481171909309, 0.030841381835560764, 0.0328830116668852, -0.010597401785069032};
  // With even and odd samples apart, neighbouring outputs read neighbouring inputs, which vectorises.
  double phases[2][Wavelet::kOutputs + kTaps / 2];
  for (std::size_t at = 0; at < sources.size() / 2; ++at) {
    phases[0][at] = samples[sources[2 * at]];
    phases[1][at] = samples[sources[2 * at + 1]];
  }
  double approximations[Wavelet::kOutputs];
  double details[Wavelet::kOutputs];
  for (std::size_t at = 0; at < Wavelet::kOutputs; ++at) {
    approximations[at] = details[at] = 0;
    for (std::size_t tap = 0; tap < kTaps; ++tap) {
      const double sample = phases[tap % 2][at + tap / 2];
      approximations[at] += kScaling[tap] * sample;
      details[at] += (tap % 2 == 0 ? 1 : -1) * kScaling[kTaps - 1 - tap] * sample;
    }
  }
  for (std::size_t at = 0; at < size; ++at) coefficients[at] = static_cast<float>(approximations[at]);
  for (std::size_t at = 0; at < size; ++at) coefficients[size + at] = static_cast<float>(details[at]);
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(filter_and_halve);

Wavelet::Wavelet(std::size_t samples) : size_((samples + kTaps - 1) / 2) {
  for (std::size_t at = 0; at < sources_.size(); ++at) {
    const std::size_t phase = (at + 2 * samples * kTaps - (kTaps - 2)) % (2 * samples);
    sources_[at] = phase < samples ? phase : 2 * samples - 1 - phase;
  }
}

void Wavelet::compute(std::span<const double> samples, std::span<float> coefficients) const {
  HWY_DYNAMIC_DISPATCH(filter_and_halve)(samples.data(), sources_, size_, coefficients.data());
}

}  // namespace tussock
#endif
