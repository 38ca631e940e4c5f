// Pairs of samples make one complex signal, whose transform has half the points, and most of whose inputs are
// padding. Write its bin k as 8 q + r: then the bins of one r are a 64-point transform, of the signal shifted
// in frequency by r and wrapped around 64 pairs. The eight values of r fill the SIMD lanes.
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

constexpr std::size_t kPairs = Periodogram::kPoints / 2;
constexpr std::size_t kShifts = 8;
constexpr std::size_t kWrap = kPairs / kShifts;
using Tag = hn::CappedTag<double, kShifts>;

/// The samples fill at least `WholeWraps`, which then need no loop.
template <std::size_t WholeWraps>
HWY_FLATTEN void transform_pairs(std::span<const double> samples, const Periodogram::Factors& factors,
                                 double* HWY_RESTRICT real, double* HWY_RESTRICT imaginary) {
  const Tag d;
  const double* shifts = factors.shifts.get();
  for (std::size_t shift = 0; shift < kShifts; shift += hn::Lanes(d)) {
    const auto input = [&](std::size_t first, double* real_part, double* imaginary_part) HWY_ATTR {
      auto real_sum = hn::Zero(d);
      auto imaginary_sum = hn::Zero(d);
      const auto add = [&](std::size_t pair, double second) HWY_ATTR {
        const double* turn = shifts + pair % kPairs * 2 * kShifts + shift;
        const auto cosine = hn::Load(d, turn);
        const auto sine = hn::Load(d, turn + kShifts);
        const auto x = hn::Set(d, samples[2 * pair]);
        const auto y = hn::Set(d, second);
        real_sum = hn::Add(real_sum, hn::Sub(hn::Mul(x, cosine), hn::Mul(y, sine)));
        imaginary_sum = hn::Add(imaginary_sum, hn::Add(hn::Mul(x, sine), hn::Mul(y, cosine)));
      };
      if (WholeWraps > 0) add(first, samples[2 * first + 1]);
      for (std::size_t pair = first + WholeWraps * kWrap; 2 * pair < samples.size(); pair += kWrap)
        add(pair, 2 * pair + 1 < samples.size() ? samples[2 * pair + 1] : 0);
      hn::Store(real_sum, d, real_part);
      hn::Store(imaginary_sum, d, imaginary_part);
    };
    fourier<kWrap, kShifts>(d, input, 0, factors.wrap_turns.data(), real + shift, imaginary + shift);
  }
}

/// Bins k and -k of the pairs give twice the transforms of the even and the odd samples, and those give the
/// whole.
void find_densities(std::span<const double> samples, const Periodogram::Factors& factors, double scale,
                    float* densities) {
  const Tag d;
  const hn::Rebind<float, Tag> floats;
  HWY_ALIGN double real[kPairs + 1];
  HWY_ALIGN double imaginary[kPairs + 1];
  (samples.size() >= 2 * kWrap ? transform_pairs<1> : transform_pairs<0>)(samples, factors, real, imaginary);
  real[kPairs] = real[0];
  imaginary[kPairs] = imaginary[0];
  const double* cosines = factors.cosines.data();
  const double* sines = factors.sines.data();
  for (std::size_t bin = 0; bin < Periodogram::kBins; bin += hn::Lanes(d)) {
    const std::size_t mirror = kPairs + 1 - bin - hn::Lanes(d);
    const auto own_real = hn::Load(d, real + bin);
    const auto own_imaginary = hn::Load(d, imaginary + bin);
    const auto mirror_real = hn::Reverse(d, hn::LoadU(d, real + mirror));
    const auto mirror_imaginary = hn::Reverse(d, hn::LoadU(d, imaginary + mirror));
    const auto odd_real = hn::Add(own_imaginary, mirror_imaginary);
    const auto odd_imaginary = hn::Sub(mirror_real, own_real);
    const auto cosine = hn::LoadU(d, cosines + bin);
    const auto sine = hn::LoadU(d, sines + bin);
    const auto x = hn::Add(hn::Add(own_real, mirror_real),
                           hn::Sub(hn::Mul(odd_real, cosine), hn::Mul(odd_imaginary, sine)));
    const auto y = hn::Add(hn::Sub(own_imaginary, mirror_imaginary),
                           hn::Add(hn::Mul(odd_real, sine), hn::Mul(odd_imaginary, cosine)));
    const auto density = hn::Mul(hn::Add(hn::Mul(x, x), hn::Mul(y, y)), hn::Set(d, scale / 4));
    hn::StoreU(hn::DemoteTo(floats, density), floats, densities + bin);
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(find_densities);

using HWY_NAMESPACE::kPairs;
using HWY_NAMESPACE::kShifts;
using HWY_NAMESPACE::kWrap;

Periodogram::Periodogram(std::size_t samples, double rate)
    : scale_(2 / (rate * static_cast<double>(samples))) {
  static const std::vector<std::complex<double>> long_turns = unit_turns<double>(kPoints);
  const std::size_t pairs = std::min((samples + 1) / 2, kPairs);
  factors_.wrap_turns = unit_turns<double>(kWrap);
  factors_.shifts = hwy::AllocateAligned<double>(pairs * 2 * kShifts);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    for (std::size_t shift = 0; shift < kShifts; ++shift) {
      const std::complex<double> turn = long_turns[2 * pair * shift % kPoints];
      factors_.shifts[pair * 2 * kShifts + shift] = turn.real();
      factors_.shifts[pair * 2 * kShifts + kShifts + shift] = turn.imag();
    }
  }
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    factors_.cosines[bin] = long_turns[bin].real();
    factors_.sines[bin] = long_turns[bin].imag();
  }
}

void Periodogram::compute(std::span<const double> samples, std::span<float, kBins> densities) const {
  HWY_DYNAMIC_DISPATCH(find_densities)(samples, factors_, scale_, densities.data());
  densities[0] /= 2;  // Zero has no negative frequency to stand for.
}

}  // namespace tussock
#endif
