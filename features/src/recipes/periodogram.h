#pragma once

#include <hwy/aligned_allocator.h>

#include <complex>
#include <span>
#include <vector>

namespace tussock {

/// The one-sided power spectral density at the first 256 frequencies of a 1,024-point Fourier transform. A
/// shorter signal is padded with zeros, and a longer one counts in full.
class Periodogram {
 public:
  static constexpr std::size_t kPoints = 1024;
  static constexpr std::size_t kBins = 256;

  Periodogram(std::size_t samples, double rate);

  void compute(std::span<const double> samples, std::span<float, kBins> densities) const;

 private:
  double scale_;
  std::vector<std::complex<double>> turns_;
  hwy::AlignedFreeUniquePtr<double[]> shifts_;
};

}  // namespace tussock
