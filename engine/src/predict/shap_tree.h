// TreeSHAP as an integral. A feature on a leaf's path has z, the share of the cover that follows its splits
// there, and o, which is 1 if the row follows them and otherwise 0. The leaf's value v gives feature i
//
//   v * (o_i - z_i) * integral from 0 to 1 of the product, over the path's other features, of z (1 - t) + o
//   t.
//
// The integrand is a polynomial, so a few Gauss-Legendre points make it exact. Sums
// over leaves are shared up the tree. All that does not depend on the row is worked out here, once.
#pragma once

#include <vector>

#include "tussock/tree.h"

namespace tussock {

struct ShapTree {
  /// The way into one node. They are in preorder.
  struct Edge {
    std::uint32_t parent;
    std::uint32_t node;
    std::uint32_t level;
    std::uint32_t earlier_level;  ///< Of the last edge above it with the same feature; 0 if there is none.
    float share;                  ///< Of the parent's cover.
  };

  /// For one edge and point: what it multiplies the path's product by, and what the sum below it is worth to
  /// its feature, if the row follows it or else leaves the path just here.
  struct Terms {
    float follow_factor;
    float leave_factor;
    float follow_worth;
    float leave_worth;
  };

  /// Throws a usage Error if the tree is too deep.
  ShapTree(const Tree& source, std::size_t ensemble_outputs);

  const Tree* tree;
  std::size_t outputs;  ///< That its leaves add to.
  std::size_t levels = 1;
  std::size_t points = 1;
  std::vector<Edge> edges;
  std::vector<Terms> terms;  ///< By edge and point.
  std::vector<double> expected;

  float leaf_value(const Node& leaf, std::size_t k) const {
    return tree->leaf_vectors.empty() ? leaf.value : tree->leaf_vectors[leaf.index() * outputs + k];
  }
};

}  // namespace tussock
