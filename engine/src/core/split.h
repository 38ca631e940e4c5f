// Splits on binned features, and the total order that makes every back end pick the same one.
#pragma once

#include "core/portable.h"

namespace tussock {

constexpr std::uint32_t kUnlimited = ~0U;

/// Where a split sends missing values. In a feature that has any, they have code 0.
enum class Missing : std::uint32_t {
  left,
  right,
  unseen,  ///< The node has none; they will follow the heavier child.
};

/// Scores are never negative, so they are compared by their bit patterns, as integers of the same size.
constexpr int kNoScore = -1;

/// Codes up to `bin` go left.
struct Candidate {
  std::int64_t score = kNoScore;
  std::uint32_t feature = 0;  ///< In a forest, its place in the node's draws, so that ties favour no feature.
  Missing missing = Missing::unseen;
  std::uint32_t bin = 0;

  TUSSOCK_INLINE bool exists() const { return score >= 0; }
  TUSSOCK_INLINE bool sends_missing_left(bool left_is_heavier) const {
    return missing == Missing::unseen ? left_is_heavier : missing == Missing::left;
  }
};

/// Missing values go left on a tie, so "present against missing" is always the split at bin 0.
TUSSOCK_INLINE bool is_better(const Candidate& a, const Candidate& b) {
  if (a.score != b.score) return a.score > b.score;
  if (a.feature != b.feature) return a.feature < b.feature;
  if (a.missing != b.missing) return a.missing < b.missing;
  return a.bin < b.bin;
}

/// A value's code: the number of the ascending thresholds that are not above it, and 0 for NaN.
TUSSOCK_INLINE std::uint32_t count_passed(const float* thresholds, std::uint32_t count, float value) {
  std::uint32_t passed = 0;
  while (passed < count) {
    const std::uint32_t middle = (passed + count) / 2;
    if (thresholds[middle] <= value) {
      passed = middle + 1;
    } else {
      count = middle;
    }
  }
  return passed;
}

/// The codes that go left, as one range, so that the test is a single unsigned comparison.
struct CodeRange {
  std::uint32_t first;
  std::uint32_t last;

  TUSSOCK_INLINE bool contains(std::uint32_t code) const { return code - first <= last - first; }
};

/// A node as a back end grows it. Nodes may be in any order, with the root first and siblings adjacent.
struct GrownNode {
  std::uint32_t left = 0;  ///< 0 marks a leaf.
  std::uint32_t feature = 0;
  std::uint32_t bin = 0;  ///< Of a categorical split: where its categories are kept.
  bool missing_left = false;
  bool categorical = false;
  float value = 0;  ///< What the node adds to a score if it stays a leaf.
  float cover = 0;
  double gain = 0;

  TUSSOCK_INLINE CodeRange left_codes(bool feature_has_missing) const {
    return {feature_has_missing && !missing_left ? 1U : 0U, bin};
  }
};

}  // namespace tussock
