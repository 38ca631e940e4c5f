// The per-node decisions of boosting: whether a node may split, whether its best split is worth making, and
// what a leaf is worth. They run once a node, in double; the per-bin work is in newton.h.
#pragma once

#include "core/categories.h"
#include "core/constraints.h"

namespace tussock {

/// The parameters of boosting as back ends need them.
struct GrowthSettings {
  double learning_rate;
  double lambda;
  double alpha;
  double gamma;
  double min_child_weight;
  double max_delta_step;  ///< 0 is no limit.
  std::uint32_t min_samples_leaf;
  std::uint32_t max_depth;   ///< Or kUnlimited.
  std::uint32_t max_leaves;  ///< Or kUnlimited, and then the order of growth does not change the tree.
  bool best_first;
  bool random_thresholds;
  bool monotone;  ///< Some feature has a direction.
  std::uint64_t seed;
  RowSampling rows;
  FeatureSampling features;
  CategorySettings categories;
  Resolution resolution;

  TUSSOCK_INLINE bool counts_rows() const { return min_samples_leaf > 1; }

  /// Under max_leaves, whether leaf a splits before leaf b. Nodes are numbered as they are created.
  TUSSOCK_INLINE bool splits_before(double gain_a, std::uint32_t a, double gain_b, std::uint32_t b) const {
    return best_first && gain_a != gain_b ? gain_a > gain_b : a < b;
  }
};

/// The settings in the units of one tree's scale.
class TreeRules {
 public:
  TreeRules() = default;

  TUSSOCK_INLINE TreeRules(const GrowthSettings& settings, const Scale& scale)
      : max_depth_(settings.max_depth),
        unit_(power_of_two(-scale.fraction_bits())),
        hessian_step_(power_of_two(-scale.hessian_exponent)),
        gain_step_(power_of_two(scale.hessian_exponent - 2 * scale.gradient_exponent)),
        gamma_(settings.gamma) {
    // Past these bounds a penalty dwarfs any sum, so capping it changes no order, and floats stay finite.
    constexpr double kLargestPenalty = 0x1p60;
    constexpr double kLargestWeight = 0x1p90;
    const double weight_step = power_of_two(scale.hessian_exponent - scale.gradient_exponent);
    value_step_ = weight_step * settings.learning_rate;
    const double largest = smaller(
        settings.max_delta_step > 0 ? settings.max_delta_step / weight_step : kLargestWeight, kLargestWeight);
    scan_.exact_terms = {settings.lambda / hessian_step_,
                         settings.alpha * power_of_two(scale.gradient_exponent), -largest, largest};
    scan_.float_terms = {static_cast<float>(smaller(scan_.exact_terms.lambda, kLargestPenalty)),
                         static_cast<float>(smaller(scan_.exact_terms.alpha, kLargestPenalty)), 0, 0};
    scan_.general = settings.alpha > 0 || settings.max_delta_step > 0 || settings.monotone;
    scan_.least_rows = settings.counts_rows() ? settings.min_samples_leaf : 0;
    // No H reaches 2^31 steps, so no split leaves 2^30 on both sides.
    const double least = smaller(settings.min_child_weight / hessian_step_, 0x1p30) / unit_;
    const auto whole = static_cast<std::int64_t>(least);
    scan_.least_hessian = larger<std::int64_t>(1, whole + (static_cast<double>(whole) < least ? 1 : 0));
  }

  TUSSOCK_INLINE NodeLimits root_limits() const {
    return {scan_.exact_terms.lowest, scan_.exact_terms.highest};
  }

  TUSSOCK_INLINE ScanRules scan(const Sums& sums, const NodeLimits& limits) const {
    ScanRules rules = scan_;
    if (!rules.general) return rules;
    rules.exact_terms = terms(limits);
    rules.float_terms.current = static_cast<float>(rules.exact_terms.current = weight(sums, limits));
    rules.float_terms.lowest = static_cast<float>(limits.lowest);
    rules.float_terms.highest = static_cast<float>(limits.highest);
    return rules;
  }

  /// The limits of one child of a node that makes its `best` split.
  TUSSOCK_INLINE NodeLimits child_limits(const Sums& total, const NodeLimits& limits, const BestSplit& best,
                                         FeatureRule rule, bool is_left) const {
    if (best.candidate.missing == Missing::left && best.candidate.bin == 0) rule.direction = 0;
    const double between =
        rule.direction == 0 ? 0 : (weight(best.left, limits) + weight(total - best.left, limits)) / 2;
    return limits.below(best.candidate.feature, rule, is_left, between);
  }

  /// False if no split can be allowed, so that the node needs no histogram.
  TUSSOCK_INLINE bool may_split(const Sums& sums, std::uint32_t depth) const {
    return depth < max_depth_ && sums.hessian >= 2 * scan_.least_hessian && sums.rows >= 2 * scan_.least_rows;
  }

  TUSSOCK_INLINE GrownNode leaf(const Sums& sums, const NodeLimits& limits) const {
    GrownNode node;
    node.value = static_cast<float>(weight(sums, limits) * value_step_);
    node.cover = static_cast<float>(steps(sums.hessian) * hessian_step_);
    return node;
  }

  /// The gain of sending `left` of a node's `total` left, or 0 if the node should stay a leaf.
  /// `rows` is the number of sampled rows in the node.
  TUSSOCK_INLINE double accepted_gain(const Sums& left, const Sums& total, std::uint32_t rows,
                                      const NodeLimits& limits) const {
    const double gain = score(left, limits) + score(total - left, limits) - score(total, limits);
    return gain > rounding_gain(total, rows, limits) && gain * gain_step_ >= gamma_ ? gain * gain_step_ : 0;
  }

 private:
  TUSSOCK_INLINE double steps(std::int64_t sum) const { return static_cast<double>(sum) * unit_; }
  TUSSOCK_INLINE WeightTerms<double> terms(const NodeLimits& limits) const {
    return {scan_.exact_terms.lambda, scan_.exact_terms.alpha, limits.lowest, limits.highest};
  }
  TUSSOCK_INLINE double weight(const Sums& sums, const NodeLimits& limits) const {
    return sums.hessian > 0 ? leaf_weight(steps(sums.gradient), steps(sums.hessian), terms(limits)) : 0;
  }
  TUSSOCK_INLINE double score(const Sums& sums, const NodeLimits& limits) const {
    return improvement(steps(sums.gradient), steps(sums.hessian), scan_.exact_terms, 0.0,
                       weight(sums, limits));
  }

  /// A gain that rounding alone could give a pure node. Rounding adds a variance of at most 1/4 to each
  /// row's g and h, and the best of many candidates sees up to about 32 times the mean effect of that.
  /// The second term is the same allowance for the 24 bits in which g and h were computed.
  TUSSOCK_INLINE double rounding_gain(const Sums& total, std::uint32_t rows, const NodeLimits& limits) const {
    const double variance = 0.25 * unit_ * unit_ * (1 + weight(total, limits) * weight(total, limits)) * rows;
    return 32 * variance / (steps(total.hessian) + scan_.exact_terms.lambda) +
           0x1p-44 * magnitude(score(total, limits));
  }

  std::uint32_t max_depth_;
  double unit_;  ///< The steps in one unit of a bin's sums.
  double hessian_step_;
  double gain_step_;
  double value_step_;
  double gamma_;
  ScanRules scan_;
};

/// Makes `node` split as `candidate` says. Its children are at `left_child` and just after.
TUSSOCK_INLINE void record_split(GrownNode& node, const Candidate& candidate, bool left_is_heavier,
                                 double gain, std::uint32_t left_child) {
  node.left = left_child;
  node.feature = candidate.feature;
  node.bin = candidate.bin;
  node.missing_left = candidate.sends_missing_left(left_is_heavier);
  node.gain = gain;
}

}  // namespace tussock
