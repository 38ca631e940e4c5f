// Monotone and interaction constraints: what a feature is bound to, and what a node inherits from its path.
#pragma once

#include "core/split.h"

namespace tussock {

/// A set of interaction groups.
struct GroupMask {
  static constexpr int kWords = 4;
  static constexpr std::size_t kMostGroups = 64 * kWords;
  std::uint64_t words[kWords] = {~0ULL, ~0ULL, ~0ULL, ~0ULL};

  TUSSOCK_INLINE GroupMask operator&(const GroupMask& other) const {
    GroupMask both;
    for (int word = 0; word < kWords; ++word) both.words[word] = words[word] & other.words[word];
    return both;
  }
  TUSSOCK_INLINE bool any() const { return (words[0] | words[1] | words[2] | words[3]) != 0; }
};

struct FeatureRule {
  GroupMask groups;
  int direction = 0;  ///< 1 if the prediction may only rise with the feature, and -1 if it may only fall.
};

struct NodeLimits {
  /// The range of its leaves' weights, in the tree's steps.
  double lowest = 0;
  double highest = 0;
  GroupMask groups = {};  ///< Those that hold every feature on its path.
  std::uint32_t last_feature = kUnlimited;

  /// A feature in no group may start a path, which can then use no other.
  TUSSOCK_INLINE bool allows(std::uint32_t feature, const FeatureRule& rule) const {
    return last_feature == kUnlimited || last_feature == feature || (groups & rule.groups).any();
  }

  /// The limits of a child. Under a monotone constraint the two stay on their sides of the weight `between`
  /// them.
  TUSSOCK_INLINE NodeLimits below(std::uint32_t feature, const FeatureRule& rule, bool is_left,
                                  double between) const {
    const int side = is_left ? -rule.direction : rule.direction;
    return {side > 0 ? between : lowest, side < 0 ? between : highest, groups & rule.groups, feature};
  }
};

}  // namespace tussock
