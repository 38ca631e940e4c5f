// The second-order criterion of boosting: leaf weights and split gains from the sums G and H.
// Gains are on XGBoost's scale, which is twice that of the paper's equation 3.
#pragma once

#include "core/fixed_point.h"
#include "core/split.h"

namespace tussock {

/// Regularisation, in the units of the sums that it is used with.
template <class Real>
struct Penalties {
  Real lambda;
  Real alpha;
  Real largest_weight;
};

/// |G| after the L1 penalty has shrunk it.
template <class Real>
TUSSOCK_INLINE Real shrunk_gradient(Real gradient, const Penalties<Real>& penalties) {
  return larger(magnitude(gradient) - penalties.alpha, Real{0});
}

/// |w|, where w = -G / (H + lambda) is the best value for a leaf.
template <class Real>
TUSSOCK_INLINE Real weight_size(Real gradient, Real hessian, const Penalties<Real>& penalties) {
  return smaller(shrunk_gradient(gradient, penalties) / (hessian + penalties.lambda),
                 penalties.largest_weight);
}

/// Twice the loss that a leaf removes: G^2 / (H + lambda) when nothing is shrunk or clipped.
template <class Real>
TUSSOCK_INLINE Real leaf_score(Real gradient, Real hessian, const Penalties<Real>& penalties) {
  const Real weight = weight_size(gradient, hessian, penalties);
  return weight * (2 * shrunk_gradient(gradient, penalties) - (hessian + penalties.lambda) * weight);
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

/// What scoring a candidate needs: penalties in steps, and limits in the units of the bins.
struct ScanRules {
  Penalties<double> exact_penalties;
  Penalties<float> float_penalties;
  std::int64_t least_hessian;
  std::int64_t least_rows;
  bool general;  ///< Weights are shrunk or clipped, so contrast_score() does not apply.

  TUSSOCK_INLINE const Penalties<double>& penalties_for(double /*sum*/) const { return exact_penalties; }
  TUSSOCK_INLINE const Penalties<float>& penalties_for(float /*sum*/) const { return float_penalties; }
};

/// The Candidate::score of sending `left` of a node's `total` left; kNoScore if a child would be too small.
template <bool General, class BinType>
TUSSOCK_INLINE typename BinType::Integer split_score(const BinType& left, const BinType& total,
                                                     const ScanRules& rules) {
  using Integer = typename BinType::Integer;
  const Integer right_hessian = total.hessian() - left.hessian();
  bool allowed = smaller(left.hessian(), right_hessian) >= static_cast<Integer>(rules.least_hessian);
  if constexpr (BinType::kCounted) {
    allowed &=
        smaller<Integer>(left.rows(), total.rows() - left.rows()) >= static_cast<Integer>(rules.least_rows);
  }
  const auto gl = BinType::in_steps(left.gradient());
  const auto hl = BinType::in_steps(left.hessian());
  const auto gr = BinType::in_steps(total.gradient() - left.gradient());
  const auto hr = BinType::in_steps(right_hessian);
  const auto& penalties = rules.penalties_for(gl);
  const auto score = General ? leaf_score(gl, hl, penalties) + leaf_score(gr, hr, penalties)
                             : contrast_score(gl, hl, gr, hr, penalties.lambda);
  return allowed ? same_bits<Integer>(score) : kNoScore;
}

struct BestSplit {
  Candidate candidate;
  Sums left;
};

/// Tries one bin, with the node's missing values on each side. `up_to_bin` includes them.
template <bool General, class BinType>
TUSSOCK_INLINE void offer_bin(BestSplit& best, std::uint32_t feature, std::uint32_t bin,
                              const Sums& up_to_bin, const Sums& missing, const Sums& total,
                              const ScanRules& rules) {
  const auto offer = [&](Missing side, const Sums& left) {
    const Candidate candidate{split_score<General>(BinType::from(left), BinType::from(total), rules), feature,
                              side, bin};
    if (candidate.exists() && is_better(candidate, best.candidate)) best = {candidate, left};
  };
  const bool has_missing = !BinType::from(missing).is_empty();
  offer(has_missing ? Missing::left : Missing::unseen, up_to_bin);
  if (has_missing) offer(Missing::right, up_to_bin - missing);
}

}  // namespace tussock
