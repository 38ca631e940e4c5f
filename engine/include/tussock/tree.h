#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tussock/params.h"

namespace tussock {

/// A numeric split sends a row left if its value is below `value`, compared as float32. A categorical
/// split sends it right if its category is in the set. A missing value follows the kMissingLeft flag.
struct Node {
  static constexpr std::uint32_t kMissingLeft = 1U << 31;
  static constexpr std::uint32_t kCategorical = 1U << 30;
  static constexpr std::uint32_t kIndexMask = kCategorical - 1;

  /// The left child, with the right one just after it; 0 marks a leaf.
  std::uint32_t left = 0;
  /// A split's feature and flags; in a tree with vector leaves, a leaf's row in Tree::leaf_vectors.
  std::uint32_t tagged_index = 0;
  /// A threshold, a scalar leaf's value, or a categorical split's position in Tree::category_sets.
  float value = 0;

  constexpr bool is_leaf() const { return left == 0; }
  constexpr std::uint32_t index() const { return tagged_index & kIndexMask; }
  constexpr bool missing_left() const { return (tagged_index & kMissingLeft) != 0; }
  constexpr bool is_categorical() const { return (tagged_index & kCategorical) != 0; }
};

struct Tree {
  /// Breadth-first, so that equal trees are equal bytes however they were grown.
  std::vector<Node> nodes = {};
  std::vector<double> gains = {};  ///< By node: the loss reduction of a split, 0 for a leaf.
  std::vector<float> covers = {};  ///< By node: the sum of hessians or weights of its training rows.
  /// The output that scalar leaves add to.
  std::uint32_t output = 0;
  /// If not empty, rows of Ensemble::outputs() values, which leaves add to all outputs at once.
  std::vector<float> leaf_vectors = {};
  std::vector<std::vector<std::uint32_t>> category_sets = {};  ///< Each in ascending order.
};

/// How summed leaves become a prediction.
enum class Link { identity, logistic, softmax, average, exponential };

/// Output k of a row is link(base_scores[k] + its leaves), summed in float32 in the order of `trees`.
struct Ensemble {
  std::string name = "main";
  Link link = Link::identity;
  std::vector<float> base_scores = {};
  std::vector<Tree> trees = {};
  ParameterList parameters = {};

  std::size_t outputs() const { return base_scores.size(); }
  /// Empty if there is none of that name.
  std::string_view parameter(std::string_view key) const;
  /// A forest's round is one tree.
  std::size_t trees_per_round() const;
  std::size_t rounds() const { return trees.size() / trees_per_round(); }
};

}  // namespace tussock
