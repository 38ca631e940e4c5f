#include "predict/predict.h"

#include <algorithm>
#include <numeric>

#include "parallel/parallel.h"
#include "predict/walk.h"

namespace tussock {
namespace {

constexpr std::size_t kBatchRows = 256;

/// A row on its way down a tree.
struct Walker {
  std::uint32_t row;
  std::uint32_t node;
};

/// Takes all walkers down one level at a time, and swaps those that arrive out of the way. Their steps are
/// independent and free of branches, so the processor overlaps their cache misses.
template <bool HasCategories>
void walk_to_leaves(const Tree& tree, MatrixView features, std::span<Walker> walkers, Walker* arrived) {
  const Node* nodes = tree.nodes.data();
  for (std::size_t count = walkers.size(); count > 0;) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const Walker walker = walkers[at];
      const Node& node = nodes[walker.node];
      const float value = features(walker.row, node.is_leaf() ? 0 : node.index());
      bool left = goes_left(node, value);
      if (HasCategories && node.is_categorical()) {
        const std::vector<std::uint32_t>& set = tree.category_sets[static_cast<std::size_t>(node.value)];
        left = category_goes_left(node, set.data(), set.size(), value);
      }
      *arrived = walker;
      walkers[kept] = {walker.row, node.left + (left ? 0 : 1)};
      arrived += node.is_leaf() ? 1 : 0;
      kept += node.is_leaf() ? 0 : 1;
    }
    count = kept;
  }
}

/// Calls visit(row, leaf) for row_at(0) to row_at(count - 1), in any order.
template <class RowAt, class Visit>
void visit_leaves(const Tree& tree, MatrixView features, std::size_t count, const RowAt& row_at,
                  const Visit& visit) {
  const auto walk = tree.category_sets.empty() ? walk_to_leaves<false> : walk_to_leaves<true>;
  Walker walkers[kBatchRows];
  Walker arrived[kBatchRows];
  for (std::size_t first = 0; first < count; first += kBatchRows) {
    const std::size_t size = std::min(kBatchRows, count - first);
    for (std::size_t at = 0; at < size; ++at)
      walkers[at] = {static_cast<std::uint32_t>(row_at(first + at)), 0};
    walk(tree, features, {walkers, size}, arrived);
    for (const Walker& walker : std::span(arrived, size)) visit(walker.row, tree.nodes[walker.node]);
  }
}

template <class RowAt>
void add_leaves(const Tree& tree, MatrixView features, std::size_t count, const RowAt& row_at, float* sums,
                std::size_t stride, std::size_t outputs) {
  if (tree.leaf_vectors.empty()) {
    return visit_leaves(tree, features, count, row_at, [&](std::size_t row, const Node& leaf) {
      sums[row * stride + tree.output] += leaf.value;
    });
  }
  visit_leaves(tree, features, count, row_at, [&](std::size_t row, const Node& leaf) {
    const float* __restrict vector = &tree.leaf_vectors[leaf.index() * outputs];
    for (std::size_t k = 0; k < outputs; ++k) sums[row * stride + k] += vector[k];
  });
}

}  // namespace

void add_tree(const Tree& tree, MatrixView features, float* scores) {
  visit_leaves(tree, features, features.rows, std::identity(),
               [&](std::size_t row, const Node& leaf) { scores[row] += leaf.value; });
}

void add_tree_to_rows(const Tree& tree, MatrixView features, std::span<const std::uint32_t> rows,
                      Matrix& sums) {
  const auto row_at = [&](std::size_t at) { return rows[at]; };
  add_leaves(tree, features, rows.size(), row_at, sums.values.data(), sums.columns, sums.columns);
}

std::size_t Predictor::width() const { return linked_outputs(ensemble_.link, ensemble_.outputs()); }

void Predictor::predict(MatrixView features, float* predictions, int threads) const {
  const std::size_t outputs = ensemble_.outputs();
  parallel_blocks(features.rows, kBatchRows, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row)
      std::ranges::copy(ensemble_.base_scores, predictions + row * width());
    for (const Tree& tree : ensemble_.trees) {
      add_leaves(tree, features.slice(begin, end - begin), end - begin, std::identity(),
                 predictions + begin * width(), width(), outputs);
    }
    for (std::size_t row = begin; row < end; ++row) {
      apply_link(ensemble_.link, predictions + row * width(), static_cast<int>(outputs),
                 ensemble_.trees.size());
    }
  });
}

void Predictor::predict_row(const float* features, float* prediction) const {
  predict({features, 1, 0}, prediction, 1);
}

}  // namespace tussock
