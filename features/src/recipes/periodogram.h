#pragma once

#include <hwy/aligned_allocator.h>

#include <array>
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

  struct Factors {
    std::vector<std::complex<double>> wrap_turns;
    hwy::AlignedFreeUniquePtr<double[]> shifts;  ///< For each pair, every shift's cosine and then every sine.
    std::array<double, kBins> cosines;           ///< Of each bin's turn in the whole transform.
    std::array<double, kBins> sines;
  };

  Periodogram(std::size_t samples, double rate);

  void compute(std::span<const double> samples, std::span<float, kBins> densities) const;

 private:
  double scale_;
  Factors factors_;
};

}  // namespace tussock
