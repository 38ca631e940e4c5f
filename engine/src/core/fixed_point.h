// Gradients as integers. Each tree picks a power-of-two "step" for g and for h such that any sum of rows
// fits 31 bits, and rounds every row to whole steps without bias. Histograms are then exact in any order.
//
// A narrow bin packs both sums into one word. Where a step is too coarse for the data, the tree uses wide
// bins instead, which count in 2^-31 of a step and take a word for each sum.
#pragma once

#include <type_traits>

#include "core/losses.h"
#include "core/random.h"

namespace tussock {

constexpr int kWideFractionBits = 31;

/// G, H and, only where min_samples_leaf needs it, the number of rows, for some set of rows.
struct Sums {
  std::int64_t gradient = 0;
  std::int64_t hessian = 0;
  std::int64_t rows = 0;
};

TUSSOCK_INLINE Sums operator+(const Sums& a, const Sums& b) {
  return {a.gradient + b.gradient, a.hessian + b.hessian, a.rows + b.rows};
}
TUSSOCK_INLINE Sums operator-(const Sums& a, const Sums& b) {
  return {a.gradient - b.gradient, a.hessian - b.hessian, a.rows - b.rows};
}

/// Sums as a histogram stores them. Bins add and subtract word by word.
template <bool Wide, bool Counted>
struct Bin {
  static constexpr bool kCounted = Counted;
  static constexpr int kWords = (Wide ? 2 : 1) * (Counted ? 2 : 1);
  using Integer = std::conditional_t<Wide, std::int64_t, std::int32_t>;
  /// What splits are scored in. Bins are wide when a few rows dwarf the rest, and then candidates differ by
  /// less than a float can tell.
  using Real = std::conditional_t<Wide, double, float>;

  std::int64_t words[kWords];

  static TUSSOCK_INLINE Bin from(const Sums& sums) {
    Bin bin = {};
    if constexpr (Wide) {
      bin.words[0] = sums.gradient;
      bin.words[1] = sums.hessian;
    } else {
      // H is never negative, so it neither borrows from G nor carries into it.
      bin.words[0] = sums.gradient * (std::int64_t{1} << 32) + sums.hessian;
    }
    if constexpr (Counted) bin.words[kWords - 1] = sums.rows;
    return bin;
  }

  TUSSOCK_INLINE Integer gradient() const { return static_cast<Integer>(Wide ? words[0] : words[0] >> 32); }
  TUSSOCK_INLINE Integer hessian() const { return static_cast<Integer>(words[Wide ? 1 : 0]); }
  TUSSOCK_INLINE Integer rows() const { return Counted ? static_cast<Integer>(words[kWords - 1]) : 0; }
  TUSSOCK_INLINE Sums sums() const { return {gradient(), hessian(), rows()}; }
  TUSSOCK_INLINE bool is_empty() const { return (gradient() | hessian() | rows()) == 0; }

  /// One of this bin's sums as a number of steps.
  static TUSSOCK_INLINE Real in_steps(Integer sum) {
    return Wide ? static_cast<Real>(sum) * 0x1p-31F : static_cast<Real>(sum);
  }
};

/// Names a Bin type at run time.
struct BinKind {
  bool wide = false;
  bool counted = false;

  TUSSOCK_INLINE int words() const { return (wide ? 2 : 1) * (counted ? 2 : 1); }
};

/// Calls action(bin) with a value of the Bin type that `kind` names.
template <class Action>
auto with_bin_type(BinKind kind, const Action& action) {
  if (kind.wide) return kind.counted ? action(Bin<true, true>{}) : action(Bin<true, false>{});
  return kind.counted ? action(Bin<false, true>{}) : action(Bin<false, false>{});
}

/// What a tree's scale is chosen from. It takes two passes, because the coarse sums need the peaks.
struct Magnitudes {
  /// Bit patterns of the largest |g| and h, which order as the values do and put NaN above all.
  std::uint32_t gradient_peak = 0;
  std::uint32_t hessian_peak = 0;
  std::uint64_t gradient_sum = 0;  ///< Of coarse_magnitude().
  std::uint64_t hessian_sum = 0;

  /// Raises the peaks to those of other rows.
  TUSSOCK_INLINE void cover(const Magnitudes& other) {
    gradient_peak = larger(gradient_peak, other.gradient_peak);
    hessian_peak = larger(hessian_peak, other.hessian_peak);
  }
};

TUSSOCK_INLINE std::uint32_t peak_bits(float value) { return same_bits<std::uint32_t>(magnitude(value)); }

/// Beyond this the gradients have diverged, and no tree can be grown.
TUSSOCK_INLINE bool has_diverged(const Magnitudes& magnitudes) {
  return larger(magnitudes.gradient_peak, magnitudes.hessian_peak) >= peak_bits(0x1p120F);
}

/// The exponent that brings the peak just under 2^23.
TUSSOCK_INLINE int coarse_exponent(std::uint32_t peak) {
  return smaller(22 - exponent_of(same_bits<float>(peak)), 126);
}

/// An integer above |value| * factor, where factor is 2^coarse_exponent().
TUSSOCK_INLINE std::int32_t coarse_magnitude(float value, float factor) {
  return static_cast<std::int32_t>(magnitude(value) * factor) + 1;
}

/// The least g and h that a step must still resolve: those of a light row with a typical residual.
struct Resolution {
  float gradient = 1;
  float hessian = 1;
};

struct Scale {
  int gradient_exponent = 0;  ///< A gradient of 1 is 2^gradient_exponent steps.
  int hessian_exponent = 0;
  bool wide = false;

  TUSSOCK_INLINE int fraction_bits() const { return wide ? kWideFractionBits : 0; }
};

/// Keeps the sum of all magnitudes under 2^30 steps, which leaves 2^30 for rows that round up.
TUSSOCK_INLINE int step_exponent(std::uint32_t peak, std::uint64_t coarse_sum) {
  return smaller(coarse_exponent(peak) + 30 - bit_length(coarse_sum), 126 - kWideFractionBits);
}

TUSSOCK_INLINE Scale choose_scale(const Magnitudes& magnitudes, const Resolution& resolution,
                                  std::uint32_t rows) {
  // Bins are narrow if the resolution spans a fixed least number of steps, and also a fair part of an
  // average row's 2^30 / rows. The first fails for very many rows, the second when a few rows dominate.
  constexpr std::uint32_t kLeastSteps = 32;
  constexpr std::uint32_t kFairPart = 256;
  constexpr std::uint32_t kMostNarrowRows = 1U << 30;
  const auto needed = static_cast<float>(larger(kLeastSteps, (1U << 30) / kFairPart / rows));
  Scale scale = {step_exponent(magnitudes.gradient_peak, magnitudes.gradient_sum),
                 step_exponent(magnitudes.hessian_peak, magnitudes.hessian_sum)};
  scale.wide = rows >= kMostNarrowRows ||
               resolution.gradient * float_power_of_two(scale.gradient_exponent) < needed ||
               resolution.hessian * float_power_of_two(scale.hessian_exponent) < needed;
  return scale;
}

/// Rounds away from zero with a chance equal to the fraction, given 16 random bits.
template <class Integer>
TUSSOCK_INLINE Integer round_randomly(float value, std::uint32_t random) {
  const float chance = (static_cast<float>(static_cast<std::int32_t>(random)) + 0.5F) * 0x1p-16F;
  const auto whole = static_cast<Integer>(value);
  const float fraction = value - static_cast<float>(whole);
  return whole + (fraction > chance ? 1 : 0) - (fraction < -chance ? 1 : 0);
}

/// Turns one tree's derivatives into bins of one row each.
struct Quantizer {
  float gradient_factor;
  float hessian_factor;
  std::uint64_t key;
  std::uint32_t first_row = 0;  ///< The number, among the rows of all processes, of row 0.

  template <class BinType>
  TUSSOCK_INLINE BinType quantize(Derivatives derivatives, std::uint32_t row) const {
    using Integer = typename BinType::Integer;
    const std::uint32_t random = random_bits(key, first_row + row);
    return BinType::from({round_randomly<Integer>(derivatives.gradient * gradient_factor, random >> 16),
                          round_randomly<Integer>(derivatives.hessian * hessian_factor, random & 0xffff), 1});
  }
};

TUSSOCK_INLINE Quantizer make_quantizer(const Scale& scale, std::uint64_t key, std::uint32_t first_row = 0) {
  return {float_power_of_two(scale.gradient_exponent + scale.fraction_bits()),
          float_power_of_two(scale.hessian_exponent + scale.fraction_bits()), key, first_row};
}

}  // namespace tussock
