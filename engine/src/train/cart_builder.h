#pragma once

#include <optional>

#include "core/cart.h"
#include "train/backend.h"
#include "train/bagging.h"

namespace tussock {

struct ForestJob {
  Dataset data;
  MatrixView categories;  ///< The features on the host, if any is categorical.
  Cuts cuts;
  Bagging bagging;
  std::size_t classes;  ///< 0 in regression.
  std::size_t first_tree;
  std::size_t trees;
  CartSettings cart;
  std::uint32_t max_depth;
  std::uint32_t max_leaves;
  std::uint32_t least_rows_to_split;
  double min_impurity_decrease;
  double min_weight_fraction_leaf;
  bool hard_votes;
  int threads;
  BinStore bins;
};

/// The length of CartBuilder::feature_order(): the least prime that has room.
std::uint32_t feature_order_size(std::uint32_t features);

/// The shape of one CART tree. It hands out nodes, a back end finds their splits, one at a time or all at
/// once, and it decides which to make. The order in which splits come back does not change the tree.
class CartBuilder {
 public:
  explicit CartBuilder(const ForestJob& job) : job_(job) {}

  /// Draws the tree's samples and plants its root. A builder can be used for one tree after another.
  void start(std::size_t tree);

  /// The back end permutes these as it splits nodes.
  Samples& samples() { return samples_; }
  /// For FeatureDraws.
  std::span<const std::uint32_t> feature_order() const { return feature_order_; }

  /// A node that awaits its split, if there is one now.
  std::optional<CartNode> next_node();
  void report(const CartNode& node, const CartSplit& split);

  /// Call when every node has been reported and next_node() has no more.
  Tree finish();

 private:
  struct Offer {
    CartNode node;
    CartSplit split;

    bool operator<(const Offer& other) const {
      return split.gain != other.split.gain ? split.gain < other.split.gain : node.key > other.node.key;
    }
  };

  struct Range {
    std::uint32_t begin;
    std::uint32_t rows;
  };

  void order_features(std::uint64_t key);
  void add_node(std::uint32_t depth, Range range, std::uint64_t key);
  void make_split(const CartNode& node, const CartSplit& split);
  void put_smaller_categories_right();
  std::vector<std::uint32_t> categories_in_range(Range range, std::uint32_t feature) const;
  void describe_leaf(GrownNode& leaf, Range range) const;
  void add_leaf_vectors(Tree& tree) const;

  const ForestJob& job_;
  Samples samples_;
  std::vector<std::uint32_t> feature_order_;
  double least_gain_ = 0;
  float least_weight_ = 0;
  std::vector<GrownNode> nodes_;
  std::vector<Range> ranges_;
  std::vector<CartNode> waiting_;
  std::size_t unreported_ = 0;
  std::vector<Offer> offers_;  ///< A heap, used only under max_leaves.
};

}  // namespace tussock
