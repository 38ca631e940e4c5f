// Batch prediction, with a thread for each row, which adds the trees in the model's order.
#pragma once

#include "kernels/block.h"
#include "predict/walk.h"
#include "tussock/matrix.h"

namespace tussock::cuda {

/// Where a tree's arrays start in those of the whole ensemble.
struct TreeExtent {
  std::size_t first_node;
  std::size_t first_leaf_value;
  std::size_t first_set;
  std::uint32_t output;
  bool has_vectors;
};

struct PredictRows {
  static constexpr const char* kName = "predict";
  Link link;
  Span<float> base_scores;
  Span<TreeExtent> trees;
  Span<Node> nodes;
  Span<float> leaf_values;
  Span<std::size_t> set_starts;  ///< In `categories`, with the end of the last set.
  Span<std::uint32_t> categories;
  MatrixView features;
  Span<float> base_margins;
  Span<float> predictions;

  TUSSOCK_DEVICE bool sends_left(const TreeExtent& tree, const Node& node, float value) const {
    if (!node.is_categorical()) return goes_left(node, value);
    const std::size_t set = tree.first_set + static_cast<std::size_t>(node.value);
    const Span<std::uint32_t> members =
        categories.part(set_starts[set], set_starts[set + 1] - set_starts[set]);
    return category_goes_left(node, members.data, members.size, value);
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::size_t outputs = base_scores.size;
    for_each_in_grid(block, features.rows, [&](std::size_t row) {
      const Span<float> sums = predictions.nth(row, linked_outputs(link, outputs));
      for (std::size_t k = 0; k < outputs; ++k)
        sums[k] = base_margins.size == 0 ? base_scores[k] : base_margins[row * outputs + k];
      for (std::size_t number = 0; number < trees.size; ++number) {
        const TreeExtent tree = trees[number];
        Node node = nodes[tree.first_node];
        while (!node.is_leaf()) {
          node = nodes[tree.first_node + node.left +
                       (sends_left(tree, node, features(row, node.index())) ? 0 : 1)];
        }
        if (!tree.has_vectors) sums[tree.output] += node.value;
        for (std::size_t k = 0; tree.has_vectors && k < outputs; ++k) {
          sums[k] += leaf_values[tree.first_leaf_value + node.index() * outputs + k];
        }
      }
      apply_link(link, sums.data, static_cast<int>(outputs), trees.size);
    });
  }
};

}  // namespace tussock::cuda
