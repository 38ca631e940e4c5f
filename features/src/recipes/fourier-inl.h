// A small Fourier transform of as many signals as a vector has lanes. No lane ever meets another, so results
// are the same at every width. Included once for each SIMD target.
#if defined(TUSSOCK_FOURIER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TUSSOCK_FOURIER_INL_H
#undef TUSSOCK_FOURIER_INL_H
#else
#define TUSSOCK_FOURIER_INL_H
#endif

#include <hwy/highway.h>

#include <complex>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Radix-2 decimation in time, unrolled so that most values stay in registers. Transforms the `Size` inputs
/// `first`, `first + Step`, and so on, which input(index, real, imaginary) stores. `turns` is unit_turns() of
/// the whole transform's size. `real` and `imaginary` have room for `Size` rows of `Width` values.
template <std::size_t Size, std::size_t Width, std::size_t Step = 1, class D, class T, class Input>
HWY_INLINE void fourier(D d, const Input& input, std::size_t first, const std::complex<T>* HWY_RESTRICT turns,
                        T* HWY_RESTRICT real, T* HWY_RESTRICT imaginary) {
  if constexpr (Size == 1) {
    input(first, real, imaginary);
  } else {
    constexpr std::size_t kHalf = Size / 2;
    fourier<kHalf, Width, 2 * Step>(d, input, first, turns, real, imaginary);
    fourier<kHalf, Width, 2 * Step>(d, input, first + Step, turns, real + kHalf * Width,
                                    imaginary + kHalf * Width);
#pragma GCC unroll 32
    for (std::size_t bin = 0; bin < kHalf; ++bin) {
      const std::size_t even = bin * Width;
      const std::size_t odd = even + kHalf * Width;
      const auto odd_real = hn::LoadU(d, real + odd);
      const auto odd_imaginary = hn::LoadU(d, imaginary + odd);
      auto turned_real = odd_real;
      auto turned_imaginary = odd_imaginary;
      if (2 * bin == kHalf) {
        turned_real = odd_imaginary;
        turned_imaginary = hn::Neg(odd_real);
      } else if (bin > 0) {
        const auto cosine = hn::Set(d, turns[bin * Step].real());
        const auto sine = hn::Set(d, turns[bin * Step].imag());
        turned_real = hn::Sub(hn::Mul(odd_real, cosine), hn::Mul(odd_imaginary, sine));
        turned_imaginary = hn::Add(hn::Mul(odd_real, sine), hn::Mul(odd_imaginary, cosine));
      }
      const auto even_real = hn::LoadU(d, real + even);
      const auto even_imaginary = hn::LoadU(d, imaginary + even);
      hn::StoreU(hn::Add(even_real, turned_real), d, real + even);
      hn::StoreU(hn::Add(even_imaginary, turned_imaginary), d, imaginary + even);
      hn::StoreU(hn::Sub(even_real, turned_real), d, real + odd);
      hn::StoreU(hn::Sub(even_imaginary, turned_imaginary), d, imaginary + odd);
    }
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
