// The per-node decisions of boosting: whether a node may split, whether its best split is worth making, and
// what a leaf is worth. They run once a node, in double; the per-bin work is in newton.h.
#pragma once

#include "core/newton.h"
#include "core/sampling.h"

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
  std::uint64_t seed;
  RowSampling rows;
  FeatureSampling features;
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
    const Penalties<double> exact = {
        settings.lambda / hessian_step_, settings.alpha * power_of_two(scale.gradient_exponent),
        settings.max_delta_step > 0 ? settings.max_delta_step / weight_step : kLargestWeight};
    scan_.exact_penalties = exact;
    scan_.float_penalties = {static_cast<float>(smaller(exact.lambda, kLargestPenalty)),
                             static_cast<float>(smaller(exact.alpha, kLargestPenalty)),
                             static_cast<float>(smaller(exact.largest_weight, kLargestWeight))};
    scan_.general = settings.alpha > 0 || settings.max_delta_step > 0;
    scan_.least_rows = settings.counts_rows() ? settings.min_samples_leaf : 0;
    // No H reaches 2^31 steps, so no split leaves 2^30 on both sides.
    const double least = smaller(settings.min_child_weight / hessian_step_, 0x1p30) / unit_;
    const auto whole = static_cast<std::int64_t>(least);
    scan_.least_hessian = larger<std::int64_t>(1, whole + (static_cast<double>(whole) < least ? 1 : 0));
  }

  TUSSOCK_INLINE const ScanRules& scan() const { return scan_; }

  /// False if no split can be allowed, so that the node needs no histogram.
  TUSSOCK_INLINE bool may_split(const Sums& sums, std::uint32_t depth) const {
    return depth < max_depth_ && sums.hessian >= 2 * scan_.least_hessian && sums.rows >= 2 * scan_.least_rows;
  }

  TUSSOCK_INLINE GrownNode leaf(const Sums& sums) const {
    const double size = sums.hessian > 0 ? weight(sums) * value_step_ : 0;
    GrownNode node;
    node.value = static_cast<float>(sums.gradient > 0 ? 0 - size : size);
    node.cover = static_cast<float>(steps(sums.hessian) * hessian_step_);
    return node;
  }

  /// The gain of sending `left` of a node's `total` left, or 0 if the node should stay a leaf.
  /// `rows` is the number of sampled rows in the node.
  TUSSOCK_INLINE double accepted_gain(const Sums& left, const Sums& total, std::uint32_t rows) const {
    const double gain = score(left) + score(total - left) - score(total);
    return gain > rounding_gain(total, rows) && gain * gain_step_ >= gamma_ ? gain * gain_step_ : 0;
  }

 private:
  TUSSOCK_INLINE double steps(std::int64_t sum) const { return static_cast<double>(sum) * unit_; }
  TUSSOCK_INLINE double weight(const Sums& sums) const {
    return weight_size(steps(sums.gradient), steps(sums.hessian), scan_.exact_penalties);
  }
  TUSSOCK_INLINE double score(const Sums& sums) const {
    return leaf_score(steps(sums.gradient), steps(sums.hessian), scan_.exact_penalties);
  }

  /// A gain that rounding alone could give a pure node. Rounding adds a variance of at most 1/4 to each
  /// row's g and h, and the best of many candidates sees up to about 32 times the mean effect of that.
  /// The second term is the same allowance for the 24 bits in which g and h were computed.
  TUSSOCK_INLINE double rounding_gain(const Sums& total, std::uint32_t rows) const {
    const double variance = 0.25 * unit_ * unit_ * (1 + weight(total) * weight(total)) * rows;
    return 32 * variance / (steps(total.hessian) + scan_.exact_penalties.lambda) + 0x1p-44 * score(total);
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
