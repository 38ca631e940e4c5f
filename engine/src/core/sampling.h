// Which rows and features a tree, a level and a node may see. All of it is a pure function of keys: a tree's
// key comes from the seed and its number, and a node's from its path, so growth order does not matter.
#pragma once

#include "core/random.h"

namespace tussock {

/// The independent uses of a tree's or node's key.
enum class Draw : std::uint64_t {
  left_child,
  right_child,
  root,
  rounding,
  rows,
  features,
  levels,
  thresholds
};

TUSSOCK_INLINE std::uint64_t key_for(std::uint64_t key, Draw draw) {
  return derive_key(key, static_cast<std::uint64_t>(draw));
}

TUSSOCK_INLINE std::uint64_t tree_key(std::uint64_t seed, std::uint64_t tree_number) {
  return derive_key(derive_key(0, seed), tree_number);
}

/// One of `choices` thresholds, for learners that try only one for each feature of a node.
TUSSOCK_INLINE std::uint32_t random_bin(std::uint64_t node_key, std::uint32_t feature,
                                        std::uint32_t choices) {
  return random_below(key_for(node_key, Draw::thresholds), feature, choices);
}

/// A coin flip for each row.
struct RowSampling {
  std::uint32_t highest_kept = ~0U;

  TUSSOCK_INLINE bool keeps_all() const { return highest_kept == ~0U; }
  /// `key` is the tree's key for Draw::rows.
  TUSSOCK_INLINE bool keeps(std::uint64_t key, std::uint32_t row) const {
    return random_bits(key, row) <= highest_kept;
  }
};

/// Nested samples without replacement. Each stage keeps the features that a random permutation of the
/// previous stage's ranks puts first.
struct FeatureSampling {
  std::uint32_t all = 0;
  std::uint32_t per_tree = 0;
  std::uint32_t per_level = 0;
  std::uint32_t per_node = 0;

  TUSSOCK_INLINE bool varies_within_tree() const { return per_node < per_tree; }

  /// The tree sees the feature if this is below per_tree.
  TUSSOCK_INLINE std::uint32_t rank_in_tree(std::uint64_t tree, std::uint32_t feature) const {
    return per_tree == all ? feature : random_rank(key_for(tree, Draw::features), feature, all);
  }

  /// `rank` is from rank_in_tree(), and below per_tree.
  TUSSOCK_INLINE bool node_sees(std::uint64_t tree, std::uint32_t depth, std::uint64_t node,
                                std::uint32_t rank) const {
    if (per_level < per_tree)
      rank = random_rank(derive_key(key_for(tree, Draw::levels), depth), rank, per_tree);
    if (rank >= per_level) return false;
    return per_node == per_level || random_rank(key_for(node, Draw::features), rank, per_level) < per_node;
  }
};

}  // namespace tussock
