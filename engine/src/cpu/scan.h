#pragma once

#include "core/growth.h"
#include "cpu/panels.h"

namespace tussock::cpu {

/// A narrow bin, with its word taken apart.
struct Halves {
  using Integer = std::int32_t;
  using Real = float;
  static constexpr bool kCounted = false;

  Integer high;
  Integer low;

  TUSSOCK_INLINE Integer gradient() const { return high; }
  TUSSOCK_INLINE Integer hessian() const { return low; }
  static TUSSOCK_INLINE Real in_steps(Integer sum) { return Bin<false, false>::in_steps(sum); }
};

/// One of the two siblings in a scan.
struct ScanNode {
  bool is_scored = false;
  Sums total;
  std::uint64_t key = 0;
  std::uint32_t depth = 0;
  const NodeLimits* limits = nullptr;
  ScanRules rules = {};
  /// Where its running sums are stored, for its children to subtract from. Null if they are not needed.
  std::int64_t* stored = nullptr;
  BestSplit best;                  ///< The best so far; updated.
  CategoryList* listed = nullptr;  ///< That of `best`, if its feature is categorical.
};

struct ScanTask {
  FeatureGroup group;
  BinKind kind;
  const GrowthSettings& settings;
  std::span<const FeatureRule> feature_rules;
  std::uint64_t tree_key;
  std::int64_t* raw;  ///< The built node's raw histogram. It is left zeroed.
  /// The parent's running sums, if the built node's sibling is to be derived from them.
  const std::int64_t* parent;
  ScanNode built;
  ScanNode derived;
  std::int64_t* scratch;  ///< Of scan_scratch_words().

  /// `rank` is the feature's FeatureSampling::rank_in_tree().
  bool scores(const ScanNode& node, std::uint32_t feature, std::uint32_t rank) const {
    return node.is_scored && rank < settings.features.per_tree &&
           (feature_rules.empty() || node.limits->allows(feature, feature_rules[feature])) &&
           (!settings.features.varies_within_tree() ||
            settings.features.node_sees(tree_key, node.depth, node.key, rank));
  }
  int direction(std::uint32_t feature) const {
    return feature_rules.empty() ? 0 : feature_rules[feature].direction;
  }
};

inline std::size_t scan_scratch_words(const FeatureGroup& group, BinKind kind) {
  return group.raw_stride * (2 * kind.words() + 1);
}

/// Turns a raw histogram into running sums, subtracts those from the parent's, and scores both siblings.
void scan_group(ScanTask& task);

}  // namespace tussock::cpu
