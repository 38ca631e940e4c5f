// The second-order criterion of boosting: leaf weights and split gains from the sums G and H.
// Gains are on XGBoost's scale, which is twice that of the paper's equation 3.
#pragma once

#include "core/fixed_point.h"
#include "core/split.h"

namespace tussock {

/// Regularisation and the range of weights, in the units of the sums that it is used with.
template <class Real>
struct WeightTerms {
  Real lambda;
  Real alpha;
  Real lowest;
  Real highest;
  Real current = 0;  ///< The weight of the node being split.
};

/// w = -G / (H + lambda), the best value for a leaf, with G shrunk by the L1 penalty and w kept in its range.
template <class Real>
TUSSOCK_INLINE Real leaf_weight(Real gradient, Real hessian, const WeightTerms<Real>& terms) {
  const Real shrunk = gradient - smaller(larger(gradient, -terms.alpha), terms.alpha);
  return smaller(larger((0 - shrunk) / (hessian + terms.lambda), terms.lowest), terms.highest);
}

/// Twice the loss that is removed by changing a leaf's weight. From 0 to an unshrunk w it is G^2 / (H +
/// lambda).
template <class Real>
TUSSOCK_INLINE Real improvement(Real gradient, Real hessian, const WeightTerms<Real>& terms, Real from,
                                Real to) {
  return (from - to) * (2 * gradient + (hessian + terms.lambda) * (from + to)) +
         2 * terms.alpha * (magnitude(from) - magnitude(to));
}

/// Orders a node's splits as their gain does, but does not cancel in float when the node's mean is large.
/// With a = HL + lambda and b = HR + lambda,
///   gain * (a + b) = (GL * b - GR * a)^2 / (a * b) - lambda * G^2 / (H + lambda),
/// and only the first term depends on the split. Dividing before squaring keeps it in range.
template <class Real>
TUSSOCK_INLINE Real contrast_score(Real left_gradient, Real left_hessian, Real right_gradient,
                                   Real right_hessian, Real lambda) {
  const Real a = left_hessian + lambda;
  const Real b = right_hessian + lambda;
  const Real contrast = left_gradient * b - right_gradient * a;
  return contrast * (contrast / (a * b));
}

/// What scoring a node's candidates needs: terms in steps, and limits in the units of the bins.
struct ScanRules {
  WeightTerms<double> exact_terms;
  WeightTerms<float> float_terms;
  std::int64_t least_hessian;
  std::int64_t least_rows;
  bool general;  ///< Weights are shrunk or confined, so contrast_score() does not apply.

  TUSSOCK_INLINE const WeightTerms<double>& terms_for(double /*sum*/) const { return exact_terms; }
  TUSSOCK_INLINE const WeightTerms<float>& terms_for(float /*sum*/) const { return float_terms; }
};

/// The Candidate::score of sending `left` of a node's `total` left; kNoScore if a child would be too small,
/// or the weights would run against the feature's monotone `direction`.
template <bool General, class BinType>
TUSSOCK_INLINE typename BinType::Integer split_score(const BinType& left, const BinType& total,
                                                     const ScanRules& rules, int direction) {
  using Integer = typename BinType::Integer;
  using Real = typename BinType::Real;
  const Integer right_hessian = total.hessian() - left.hessian();
  bool allowed = smaller(left.hessian(), right_hessian) >= static_cast<Integer>(rules.least_hessian);
  if constexpr (BinType::kCounted) {
    allowed &=
        smaller<Integer>(left.rows(), total.rows() - left.rows()) >= static_cast<Integer>(rules.least_rows);
  }
  const Real gl = BinType::in_steps(left.gradient());
  const Real hl = BinType::in_steps(left.hessian());
  const Real gr = BinType::in_steps(total.gradient() - left.gradient());
  const Real hr = BinType::in_steps(right_hessian);
  const WeightTerms<Real>& terms = rules.terms_for(gl);
  Real score = 0;
  if constexpr (General) {
    // Measured from the node's own weight, the score does not cancel, and is never below 0 but for rounding.
    const Real wl = leaf_weight(gl, hl, terms);
    const Real wr = leaf_weight(gr, hr, terms);
    allowed &= static_cast<Real>(direction) * (wr - wl) >= 0;
    score = improvement(gl, hl, terms, terms.current, wl) + improvement(gr, hr, terms, terms.current, wr);
    score = score > 0 ? score : 0;
  } else {
    score = contrast_score(gl, hl, gr, hr, terms.lambda);
  }
  return allowed ? same_bits<Integer>(score) : kNoScore;
}

struct BestSplit {
  Candidate candidate;
  Sums left;
};

struct SplitPoint {
  std::uint32_t feature;
  std::uint32_t bin;
  int direction = 0;
};

/// Tries one bin, with the node's missing values on each side. `up_to_bin` includes them. A split of missing
/// values from all others has no direction.
template <class BinType>
TUSSOCK_INLINE void offer_bin(BestSplit& best, const SplitPoint& point, const Sums& up_to_bin,
                              const Sums& missing, const Sums& total, const ScanRules& rules) {
  const bool has_missing = !BinType::from(missing).is_empty();
  for (int side = 0; side < (has_missing ? 2 : 1); ++side) {
    const Sums left = side == 0 ? up_to_bin : up_to_bin - missing;
    const int direction = has_missing && point.bin == 0 ? 0 : point.direction;
    const Candidate candidate{
        rules.general ? split_score<true>(BinType::from(left), BinType::from(total), rules, direction)
                      : split_score<false>(BinType::from(left), BinType::from(total), rules, 0),
        point.feature,
        !has_missing ? Missing::unseen
        : side == 0  ? Missing::left
                     : Missing::right,
        point.bin};
    if (candidate.exists() && is_better(candidate, best.candidate)) best = {candidate, left};
  }
}

}  // namespace tussock
