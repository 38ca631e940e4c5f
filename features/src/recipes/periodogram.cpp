// Most inputs of the long transform are padding, and most outputs are unwanted. Write bin k as 16 q + r: then
// the bins of one r are the first 16 outputs of a 64-point transform, of the signal shifted in frequency by r
// and wrapped around 64 samples. The sixteen values of r fill the SIMD lanes.
#include "recipes/periodogram.h"

#include <algorithm>

#include "recipes/turns.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recipes/periodogram.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recipes/fourier-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

constexpr std::size_t kShifts = 16;
constexpr std::size_t kWrap = Periodogram::kPoints / kShifts;

/// For each sample, `shifts` has kShifts real factors and then kShifts imaginary ones.
/// The samples fill at least `WholeWraps`, which then need no loop.
template <std::size_t WholeWraps>
HWY_FLATTEN void powers_from(std::span<const double> samples, const double* shifts,
                             const std::complex<double>* turns, double scale, float* densities) {
  constexpr std::size_t kKept = Periodogram::kBins / kShifts;
  constexpr std::size_t kWidth = 8;
  const hn::CappedTag<double, kWidth> d;
  const hn::Rebind<float, decltype(d)> floats;
  HWY_ALIGN double real[kWrap * kWidth];
  HWY_ALIGN double imaginary[kWrap * kWidth];
  for (std::size_t shift = 0; shift < kShifts; shift += hn::Lanes(d)) {
    const auto input = [&](std::size_t first, double* real_part, double* imaginary_part) HWY_ATTR {
      auto real_sum = hn::Zero(d);
      auto imaginary_sum = hn::Zero(d);
      const auto add = [&](std::size_t at) HWY_ATTR {
        const double* factors = shifts + at % Periodogram::kPoints * 2 * kShifts + shift;
        const auto sample = hn::Set(d, samples[at]);
        real_sum = hn::Add(real_sum, hn::Mul(sample, hn::Load(d, factors)));
        imaginary_sum = hn::Add(imaginary_sum, hn::Mul(sample, hn::Load(d, factors + kShifts)));
      };
      for (std::size_t wrap = 0; wrap < WholeWraps; ++wrap) add(first + wrap * kWrap);
      for (std::size_t at = first + WholeWraps * kWrap; at < samples.size(); at += kWrap) add(at);
      hn::Store(real_sum, d, real_part);
      hn::Store(imaginary_sum, d, imaginary_part);
    };
    fourier<kWrap, kKept, kWidth>(d, input, 0, turns, real, imaginary);
    for (std::size_t row = 0; row < kKept; ++row) {
      const auto x = hn::Load(d, real + row * kWidth);
      const auto y = hn::Load(d, imaginary + row * kWidth);
      const auto density = hn::Mul(hn::Add(hn::Mul(x, x), hn::Mul(y, y)), hn::Set(d, scale));
      hn::StoreU(hn::DemoteTo(floats, density), floats, densities + row * kShifts + shift);
    }
  }
}

void shifted_powers(std::span<const double> samples, const double* shifts, const std::complex<double>* turns,
                    double scale, float* densities) {
  (samples.size() >= 2 * kWrap ? powers_from<2> : powers_from<0>)(samples, shifts, turns, scale, densities);
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(shifted_powers);

using HWY_NAMESPACE::kShifts;
using HWY_NAMESPACE::kWrap;

Periodogram::Periodogram(std::size_t samples, double rate)
    : scale_(2 / (rate * static_cast<double>(samples))),
      turns_(unit_turns<double>(kWrap)),
      shifts_(hwy::AllocateAligned<double>(std::min(samples, kPoints) * 2 * kShifts)) {
  static const std::vector<std::complex<double>> long_turns = unit_turns<double>(kPoints);
  for (std::size_t at = 0; at < std::min(samples, kPoints); ++at) {
    for (std::size_t shift = 0; shift < kShifts; ++shift) {
      const std::complex<double> turn = long_turns[at * shift % kPoints];
      shifts_[at * 2 * kShifts + shift] = turn.real();
      shifts_[at * 2 * kShifts + kShifts + shift] = turn.imag();
    }
  }
}

void Periodogram::compute(std::span<const double> samples, std::span<float, kBins> densities) const {
  HWY_DYNAMIC_DISPATCH(shifted_powers)(samples, shifts_.get(), turns_.data(), scale_, densities.data());
  densities[0] /= 2;  // Zero has no negative frequency to stand for.
}

}  // namespace tussock
#endif
