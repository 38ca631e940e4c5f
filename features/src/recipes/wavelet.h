#pragma once

#include <array>
#include <span>

namespace tussock {

/// One level of the Daubechies-4 transform, with the signal mirrored at both ends.
class Wavelet {
 public:
  /// The method has 106 coefficients, which is what 100 samples give.
  static constexpr std::size_t kMostSamples = 100;
  static constexpr std::size_t kTaps = 8;
  /// The outputs of each kind that are computed: all that are needed, in whole vectors.
  static constexpr std::size_t kOutputs = 56;
  using Sources = std::array<std::size_t, 2 * kOutputs + kTaps>;

  explicit Wavelet(std::size_t samples);

  /// Of the approximation, and of the detail.
  std::size_t size() const { return size_; }
  void compute(std::span<const double> samples, std::span<float> coefficients) const;

 private:
  std::size_t size_;
  Sources sources_ = {};  ///< The sample at each place of the mirrored signal.
};

}  // namespace tussock
