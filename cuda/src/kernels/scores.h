// Adds finished trees to the training and validation scores.
#pragma once

#include "core/metric_terms.h"
#include "kernels/growth_state.h"
#include "predict/walk.h"

namespace tussock::cuda {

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
      const GrownNode* node = &nodes[0];
      while (node->left != 0) {
        const CodeRange left_codes = node->left_codes(growth.codes.features[node->feature].has_missing);
        node = &nodes[node->left + (left_codes.contains(growth.codes.at(row, node->feature)) ? 0 : 1)];
      }
      scores[row] += node->value;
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
  static constexpr std::size_t kSharedBytes = ExactSum::kBuckets * sizeof(std::int64_t);
  Growth growth;
  ValidationSet set;
  MetricTerm metric;

  TUSSOCK_DEVICE float leaf_value(Span<GrownNode> nodes, std::size_t row) const {
    const GrownNode* node = &nodes[0];
    while (node->left != 0) {
      const Node split{
          .tagged_index = node->missing_left ? Node::kMissingLeft : 0,
          .value = growth.codes.thresholds[growth.codes.features[node->feature].first_threshold + node->bin]};
      node = &nodes[node->left + (goes_left(split, set.features(row, node->feature)) ? 0 : 1)];
    }
    return node->value;
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const Span<std::uint32_t> halves = block.template shared<std::uint32_t>(0, 2 * ExactSum::kBuckets);
    for_each_in_block(block, halves.size, [&](std::uint32_t at) { halves[at] = 0; });
    block.sync();
    const std::size_t rows = set.features.rows;
    const auto outputs = static_cast<int>(growth.reports.size);
    for_each_in_grid(block, rows, [&](std::size_t row) {
      for (int k = 0; k < outputs; ++k) {
        set.scores[k * rows + row] += leaf_value(growth.grown.nth(k, growth.sizes.most_nodes), row);
      }
      const double term = metric_term(metric, &set.scores[row], rows, outputs, set.labels[row]);
      const ExactSum::Term part = ExactSum::split(set.weights.size == 0 ? term : term * set.weights[row]);
      add_in_halves(block, halves[2 * part.bucket], halves[2 * part.bucket + 1], part.amount);
    });
    block.sync();
    for_each_in_block(block, ExactSum::kBuckets, [&](std::uint32_t bucket) {
      const std::int64_t amount = join_halves(halves[2 * bucket], halves[2 * bucket + 1]);
      if (amount != 0) block.atomic_add(set.buckets[bucket], amount);
    });
  }
};

/// Gives each output's scores their starting value.
struct FillScores {
  static constexpr const char* kName = "base scores";
  Span<float> base_scores;
  Span<float> scores;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const std::size_t rows = scores.size / base_scores.size;
    for_each_in_grid(block, scores.size, [&](std::size_t at) { scores[at] = base_scores[at / rows]; });
  }
};

}  // namespace tussock::cuda
