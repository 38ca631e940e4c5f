#include "predict/predict.h"

#include <algorithm>
#include <numeric>

#include "parallel/parallel.h"
#include "predict/walk.h"

namespace tussock {
namespace {

constexpr std::size_t kBlockRows = 256;

/// Takes all rows down one level at a time, dropping those that arrive. Their steps are independent and
/// free of branches, so the processor overlaps their cache misses.
template <bool HasCategories>
void find_leaves(const Tree& tree, MatrixView block, std::uint32_t* places) {
  const Node* nodes = tree.nodes.data();
  std::uint32_t walking[kBlockRows];
  std::iota(walking, walking + block.rows, 0);
  std::fill_n(places, block.rows, 0);
  for (std::size_t count = nodes[0].is_leaf() ? 0 : block.rows; count > 0;) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const std::uint32_t row = walking[at];
      const Node& node = nodes[places[row]];
      const float value = block(row, node.index());
      bool left = goes_left(node, value);
      if (HasCategories && node.is_categorical()) {
        const std::vector<std::uint32_t>& set = tree.category_sets[static_cast<std::size_t>(node.value)];
        left = category_goes_left(node, set.data(), set.size(), value);
      }
      const std::uint32_t child = node.left + (left ? 0 : 1);
      places[row] = child;
      walking[kept] = row;
      kept += nodes[child].is_leaf() ? 0 : 1;
    }
    count = kept;
  }
}

}  // namespace

void add_tree(const Tree& tree, std::size_t outputs, MatrixView features, float* scores, std::size_t stride) {
  std::uint32_t leaves[kBlockRows];
  for (std::size_t first = 0; first < features.rows; first += kBlockRows) {
    const MatrixView block = features.slice(first, std::min(kBlockRows, features.rows - first));
    (tree.category_sets.empty() ? find_leaves<false> : find_leaves<true>)(tree, block, leaves);
    if (tree.leaf_vectors.empty()) {
      float* output = scores + tree.output * stride + first;
      for (std::size_t row = 0; row < block.rows; ++row) output[row] += tree.nodes[leaves[row]].value;
      continue;
    }
    for (std::size_t row = 0; row < block.rows; ++row) {
      const float* vector = &tree.leaf_vectors[tree.nodes[leaves[row]].index() * outputs];
      for (std::size_t k = 0; k < outputs; ++k) scores[k * stride + first + row] += vector[k];
    }
  }
}

Matrix predict_ensemble(const Ensemble& ensemble, MatrixView features, int threads) {
  const std::size_t outputs = ensemble.outputs();
  Matrix predictions{features.rows, linked_outputs(ensemble.link, outputs)};
  parallel_blocks(features.rows, kBlockRows, threads, [&](std::size_t begin, std::size_t end, int) {
    const MatrixView block = features.slice(begin, end - begin);
    std::vector<float> scores(predictions.columns * block.rows);
    for (std::size_t k = 0; k < outputs; ++k) {
      std::fill_n(&scores[k * block.rows], block.rows, ensemble.base_scores[k]);
    }
    for (const Tree& tree : ensemble.trees) add_tree(tree, outputs, block, scores.data(), block.rows);
    for (std::size_t row = 0; row < block.rows; ++row) {
      apply_link<1>(ensemble.link, &scores[row], block.rows, outputs, ensemble.trees.size());
      for (std::size_t k = 0; k < predictions.columns; ++k) {
        predictions(begin + row, k) = scores[k * block.rows + row];
      }
    }
  });
  return predictions;
}

}  // namespace tussock
