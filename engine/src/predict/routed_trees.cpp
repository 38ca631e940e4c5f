#include "predict/routed_trees.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

#include "core/elementary.h"

namespace tussock {
namespace {

/// Code 0 is for missing values, and code 1 for values below the column's first threshold.
constexpr std::size_t kColumnThresholds = 254;

/// Orders splits by feature and then by threshold.
std::int64_t key_of(const Node& split) {
  return (std::int64_t{split.index()} << 32) + order_key(split.value);
}
float threshold_of(std::int64_t key) { return key_value(static_cast<std::int32_t>(key)); }
std::uint32_t feature_of(std::int64_t key) { return (key - static_cast<std::int32_t>(key)) >> 32; }

std::vector<std::int64_t> distinct_splits(std::span<const Tree> trees) {
  std::vector<std::int64_t> keys;
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) keys.push_back(key_of(node));
    }
  }
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

/// As std::lower_bound for a key that is present, without its unpredictable branches.
std::size_t place_of(std::int64_t key, std::span<const std::int64_t> keys) {
  std::size_t first = 0;
  for (std::size_t count = keys.size(); count > 1; count -= count / 2)
    first += keys[first + count / 2] <= key ? count / 2 : 0;
  return first;
}

}  // namespace

bool RoutedTrees::can_route(const Tree& tree) {
  return LeafRouter::can_route(tree.nodes.size()) && tree.leaf_vectors.empty() && tree.category_sets.empty();
}

RoutedTrees::RoutedTrees(std::span<const Tree> trees) : trees_(trees) {
  const std::vector<std::int64_t> keys = distinct_splits(trees);
  std::vector<LeafRouter::Test> tests;
  while (tests.size() < keys.size()) {
    const std::uint32_t feature = feature_of(keys[tests.size()]);
    std::vector<float> thresholds = {-INFINITY};
    while (tests.size() < keys.size() && feature_of(keys[tests.size()]) == feature &&
           thresholds.size() <= kColumnThresholds) {
      thresholds.push_back(threshold_of(keys[tests.size()]));
      tests.push_back({static_cast<std::uint32_t>(columns_.size()),
                       {0, static_cast<std::uint32_t>(thresholds.size() - 1)}});
    }
    columns_.push_back({feature, CodeSearch(thresholds)});
  }
  routers_.reserve(trees.size());
  for (const Tree& tree : trees) {
    routers_.emplace_back(std::span(tree.nodes), [&](const Node& split) {
      LeafRouter::Test test = tests[place_of(key_of(split), keys)];
      test.left_codes.first = split.missing_left() ? 0 : 1;
      return test;
    });
  }
}

void RoutedTrees::add_to_scores(MatrixView features, std::uint8_t* scratch, float* scores) const {
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    columns_[at].search.find(features, columns_[at].feature, scratch + at * kColumnStride);
  }
  for (std::size_t at = 0; at < routers_.size(); ++at) {
    routers_[at].add_to_scores(scratch, kColumnStride, features.rows,
                               scores + trees_[at].output * kBlockRows);
  }
}

}  // namespace tussock
