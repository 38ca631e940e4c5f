// Adds finished trees to the training and validation scores.
#pragma once

#include "core/metric_terms.h"
#include "kernels/bucket_sum.h"
#include "kernels/growth_state.h"

namespace tussock::cuda {

/// The value of the leaf that a row reaches, if goes_left(split) sends it down the tree.
template <class GoesLeft>
TUSSOCK_DEVICE float walk_to_leaf(Span<GrownNode> nodes, const GoesLeft& goes_left) {
  const GrownNode* node = &nodes[0];
  while (node->left != 0) node = &nodes[node->left + (goes_left(*node) ? 0 : 1)];
  return node->value;
}

/// Walks every row from the root, which spares the last partition and reaches rows that were not sampled.
struct UpdateScores {
  static constexpr const char* kName = "scores";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const TreeShare share(block, growth.batch);
    const Span<GrownNode> nodes = growth.grown_nodes(share.tree);
    const Span<float> scores = growth.scores.nth(growth.first_output + share.tree, growth.sizes.rows);
    for (std::uint32_t row = share.first_row; row < growth.sizes.rows; row += share.step) {
      scores[row] += walk_to_leaf(nodes, [&](const GrownNode& split) {
        return growth.goes_left(growth.first_output + share.tree, split, row);
      });
    }
  }
};

/// Validation rows stay raw: a feature with no missing value in training has no code for one.
struct ValidationSet {
  MatrixView features;
  Span<float> labels;
  Span<float> weights;
  Span<float> scores;
  Span<std::int64_t> buckets;  ///< Of an ExactSum.
};

struct Validate {
  static constexpr const char* kName = "validation";
  Growth growth;
  ValidationSet set;
  RowMetric metric;

  TUSSOCK_DEVICE bool sends_left(std::uint32_t output, const GrownNode& split, float value) const {
    if (is_missing(value)) return split.missing_left;
    const FeatureBins bins = growth.codes.features[split.feature];
    if (!split.categorical) return value < growth.codes.thresholds[bins.first_threshold + split.bin];
    const std::uint32_t code = growth.codes.code_of(split.feature, value);
    const bool is_category = value == static_cast<float>(code - (bins.has_missing ? 1 : 0));
    return !is_category || !growth.list_of(output, split.bin).contains(code);
  }

  TUSSOCK_DEVICE float leaf_value(std::uint32_t output, std::size_t row) const {
    return walk_to_leaf(growth.grown.nth(output, growth.sizes.most_nodes), [&](const GrownNode& split) {
      return sends_left(output, split, set.features(row, split.feature));
    });
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::size_t rows = set.features.rows;
    BucketSum sum(block);
    for_each_in_grid(block, rows, [&](std::size_t row) {
      for (int k = 0; k < metric.outputs; ++k) set.scores[k * rows + row] += leaf_value(k, row);
      const double term = metric.term(&set.scores[row], rows, set.labels.nth(row, metric.targets).data);
      sum.add(set.weights.size == 0 ? term : term * set.weights[row]);
    });
    sum.flush(set.buckets);
  }
};

}  // namespace tussock::cuda
