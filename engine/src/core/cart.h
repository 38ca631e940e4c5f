// The mathematics of a CART node, for classes and for regression.
//
// Each node rounds its own rows' weights and targets to integers whose sums fit 31 bits. Sums are then exact
// in any order, and once a few huge weights or targets have been split off, the rest get full resolution.
// A split is scored from "channels": the weight of each class on its left, or the weighted target there.
#pragma once

#include "core/fixed_point.h"
#include "core/sampling.h"
#include "core/split.h"

namespace tussock {

enum class Impurity { gini, entropy, variance };

struct CartSettings {
  Impurity impurity;
  std::uint32_t features;
  std::uint32_t features_per_node;
  std::uint32_t min_samples_leaf;
  bool random_thresholds;
  bool weighted;  ///< False if every weight is a bootstrap count, which needs no rounding.

  /// Any split of two rows is as good as another, so the first will do.
  TUSSOCK_INLINE std::uint32_t least_draws(std::uint32_t rows) const {
    return rows == 2 ? 1 : features_per_node;
  }
};

/// A node that awaits its split. Its rows are a range of its tree's samples, in order of class.
struct CartNode {
  std::uint32_t id;
  std::uint32_t depth;
  std::uint32_t begin;
  std::uint32_t rows;
  std::uint64_t key;
  float least_weight;  ///< Of a child.
};

/// If left_rows is not 0 the node can split, and its samples have been stably partitioned.
struct CartSplit {
  std::uint32_t left_rows = 0;
  std::uint32_t feature = 0;
  std::uint32_t bin = 0;
  bool missing_left = false;
  double gain = 0;  ///< The node's weight times its decrease in impurity.
};

struct NodeScale {
  int weight_exponent = 0;
  int target_exponent = 0;
  float lowest_target = 0;

  /// No row rounds to nothing.
  TUSSOCK_INLINE std::int32_t weight(float value) const {
    const float steps = value * float_power_of_two(weight_exponent);
    const auto whole = static_cast<std::int32_t>(steps);
    return larger(1, whole + (steps - static_cast<float>(whole) >= 0.5F ? 1 : 0));
  }

  /// The fewest steps that reach a weight, and at least 1.
  TUSSOCK_INLINE std::int32_t at_least(float value) const {
    const float steps = smaller(value * float_power_of_two(weight_exponent), 0x1p30F);
    const auto whole = static_cast<std::int32_t>(steps);
    return larger(1, whole + (static_cast<float>(whole) < steps ? 1 : 0));
  }

  /// Call once the rounded weights have been summed.
  TUSSOCK_INLINE void fit_targets(float lowest, float highest, std::int32_t total_weight) {
    lowest_target = lowest;
    target_exponent = smaller(29 - bit_length(total_weight) - exponent_of(highest - lowest), 126);
  }

  /// `key` is the node's key for Draw::rounding.
  TUSSOCK_INLINE std::int32_t target(float value, std::int32_t weight, std::uint64_t key,
                                     std::uint32_t row) const {
    const float steps =
        (value - lowest_target) * float_power_of_two(target_exponent) * static_cast<float>(weight);
    return round_randomly<std::int32_t>(steps, random_bits(key, row) >> 16);
  }
};

/// x ln(x / expected) - (x - expected). It is never negative, so a sum of these does not cancel.
TUSSOCK_INLINE float surprise(float x, float expected) {
  const float ratio = x / expected;
  return expected * (ratio * logarithm(ratio) - (ratio - 1));
}

/// One channel's part of a split's score. For Gini and variance alike,
///   gain * W = sum over channels of (L * WR - R * WL)^2 / (WL * WR),
/// which, unlike L^2 / WL + R^2 / WR - T^2 / W, keeps a rare class visible in float.
template <bool Entropy>
TUSSOCK_INLINE float channel_term(std::int32_t left, std::int32_t total, std::int32_t left_weight,
                                  std::int32_t total_weight) {
  const auto l = static_cast<float>(left);
  const auto r = static_cast<float>(total - left);
  const auto wl = static_cast<float>(left_weight);
  const auto wr = static_cast<float>(total_weight - left_weight);
  if constexpr (Entropy) {
    const float share = static_cast<float>(total) / static_cast<float>(total_weight);
    return surprise(l, wl * share) + surprise(r, wr * share);
  }
  const float contrast = l * wr - r * wl;
  return contrast * contrast;
}

/// The Candidate::score from the channels' terms, summed in order of class.
template <bool Entropy>
TUSSOCK_INLINE std::int32_t cart_score(float terms, std::int32_t left_weight, std::int32_t total_weight,
                                       std::int32_t least_weight) {
  const std::int32_t right_weight = total_weight - left_weight;
  const float score = Entropy ? (terms > 0 ? terms : 0.0F)
                              : terms / (static_cast<float>(left_weight) * static_cast<float>(right_weight));
  return smaller(left_weight, right_weight) >= least_weight ? same_bits<std::int32_t>(score) : kNoScore;
}

/// Entropy is in bits.
TUSSOCK_INLINE double cart_gain(Impurity impurity, std::int32_t score, std::int32_t total_weight,
                                const NodeScale& scale) {
  constexpr double kLog2E = 1.4426950408889634;
  const double gain =
      same_bits<float>(score) * power_of_two(-scale.weight_exponent - 2 * scale.target_exponent);
  return impurity == Impurity::entropy ? gain * kLog2E : gain / total_weight;
}

/// Draws a node's features without replacement and without memory. The tree has the features in a random
/// order, in an array of prime length, and each node steps through it from a random start by a random stride.
class FeatureDraws {
 public:
  static constexpr std::uint32_t kPadding = ~0U;

  TUSSOCK_INLINE FeatureDraws(const std::uint32_t* order, std::uint32_t prime, std::uint64_t node_key)
      : order_(order),
        prime_(prime),
        place_(random_below(key_for(node_key, Draw::features), 0, prime)),
        stride_(1 + random_below(key_for(node_key, Draw::features), 1, prime - 1)) {}

  TUSSOCK_INLINE std::uint32_t next() {
    do {
      place_ += stride_;
      place_ -= place_ >= prime_ ? prime_ : 0;
    } while (order_[place_] == kPadding);
    return order_[place_];
  }

 private:
  const std::uint32_t* order_;
  std::uint32_t prime_;
  std::uint32_t place_;
  std::uint32_t stride_;
};

/// An extremely randomised tree's only candidate for a feature whose present values have these codes in the
/// node. If they are all alike, what is left to try is present against missing.
TUSSOCK_INLINE std::uint32_t random_bin_between(std::uint64_t node_key, std::uint32_t feature,
                                                std::uint32_t lowest, std::uint32_t highest) {
  return lowest < highest ? lowest + random_bin(node_key, feature, highest - lowest) : 0;
}

/// A node turns a categorical feature into an ordered one with this many bins, of which 0 is for missing
/// values. Categories are placed by their mean target, which finds the best division in regression and for
/// two classes (Breiman et al. 1984). With more classes the target is whether a row has the class of one
/// chosen at random.
constexpr std::uint32_t kCategoryLevels = 256;

TUSSOCK_INLINE std::uint32_t sample_with_target_class(std::uint64_t node_key, std::uint32_t feature,
                                                      std::uint32_t rows) {
  return random_below(key_for(node_key, Draw::levels), feature, rows);
}

TUSSOCK_INLINE float category_mean(std::int32_t target, std::int32_t weight) {
  return static_cast<float>(target) / static_cast<float>(weight);
}

struct CategoryOrder {
  float lowest_mean;
  float highest_mean;
  bool random;
  std::uint64_t node_key;
  std::uint32_t feature;

  /// If the means do not differ the order is random, since an unpruned tree must still go on.
  TUSSOCK_INLINE std::uint32_t level(float mean, std::uint32_t code) const {
    const std::uint64_t key = derive_key(key_for(node_key, Draw::levels), feature);
    if (random || lowest_mean == highest_mean)
      return 1 + random_rank(key, code % (kCategoryLevels - 1), kCategoryLevels - 1);
    return 1 + static_cast<std::uint32_t>((mean - lowest_mean) / (highest_mean - lowest_mean) *
                                          (kCategoryLevels - 2));
  }
};

/// What is known of the best candidate once the node's rows have been sent left and right by it.
struct Parting {
  std::uint32_t left_rows;
  std::uint32_t highest_left;  ///< The nearest codes on each side of the candidate's bin.
  std::uint32_t lowest_right;
  bool left_is_heavier;
};

/// All bins between the two sides part the rows alike. The middle one leaves the widest margin.
TUSSOCK_INLINE CartSplit settle_split(const CartSettings& settings, const Candidate& best,
                                      std::uint32_t feature, const Parting& parting, double gain) {
  const bool keeps_bin =
      settings.random_thresholds || (best.missing == Missing::left && parting.highest_left == 0);
  return {parting.left_rows, feature,
          keeps_bin ? best.bin : (parting.highest_left + parting.lowest_right - 1) / 2,
          best.sends_missing_left(parting.left_is_heavier), gain};
}

}  // namespace tussock
