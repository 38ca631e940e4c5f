#include "predict/routed_trees.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

#include "core/elementary.h"
#include "data/place_of.h"

namespace tussock {
namespace {

/// Code 0 is for missing values, and code 1 for values below the column's first threshold.
constexpr std::size_t kColumnThresholds = 254;

/// Where a threshold is, and the code of a value that is on it.
struct Place {
  std::uint32_t column;
  std::uint16_t code;
};

/// Orders thresholds by feature and then by value. Categories count as thresholds of a feature that is tagged
/// with Node::kCategorical.
std::int64_t key_of(const Node& split, float threshold) {
  return (std::int64_t{split.tagged_index & ~Node::kMissingLeft} << 32) + order_key(threshold);
}
float threshold_of(std::int64_t key) { return key_value(static_cast<std::int32_t>(key)); }
std::uint32_t feature_of(std::int64_t key) { return (key - static_cast<std::int32_t>(key)) >> 32; }

std::span<const std::uint32_t> set_of(const Tree& tree, const Node& split) {
  return split.is_categorical() ? tree.category_sets[static_cast<std::size_t>(split.value)]
                                : std::span<const std::uint32_t>();
}

std::vector<std::int64_t> distinct_thresholds(std::span<const Tree> trees) {
  std::vector<std::int64_t> keys;
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (node.is_leaf() || !LeafRouter::can_route(tree.nodes.size())) continue;
      keys.push_back(key_of(node, node.is_categorical() ? 0 : node.value));
      for (const std::uint32_t category : set_of(tree, node))
        keys.push_back(key_of(node, static_cast<float>(category)));
    }
  }
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

/// Going down a column of long rows defeats the processor's own prefetching. So each of the features in a
/// cache line fetches a later line for its share of the rows.
void prefetch_ahead(MatrixView features, std::size_t feature) {
  constexpr std::size_t kLineFloats = 16;
  const std::size_t ahead = feature + 2 * kLineFloats;
  if (features.column_stride != 1 || ahead >= features.columns) return;
  for (std::size_t row = feature % kLineFloats; row < features.rows; row += kLineFloats)
    __builtin_prefetch((features.data + (row * features.row_stride + ahead)).address);
}

}  // namespace

std::optional<RoutedTrees> RoutedTrees::make(std::span<const Tree> trees, std::size_t outputs) {
  constexpr std::size_t kLongestVector = 12;
  const auto is_small = [outputs](const Tree& tree) {
    return LeafRouter::can_route(tree.nodes.size()) &&
           (tree.leaf_vectors.empty() || outputs <= kLongestVector);
  };
  if (2 * std::ranges::count_if(trees, is_small) < std::ssize(trees)) return std::nullopt;
  RoutedTrees routed;
  routed.trees_ = trees;
  const std::vector<std::int64_t> keys = distinct_thresholds(trees);
  std::vector<Place> places;
  while (places.size() < keys.size()) {
    const std::uint32_t feature = feature_of(keys[places.size()]);
    std::vector<float> thresholds = {-INFINITY};
    while (places.size() < keys.size() && feature_of(keys[places.size()]) == feature &&
           thresholds.size() <= kColumnThresholds) {
      thresholds.push_back(threshold_of(keys[places.size()]));
      places.push_back({static_cast<std::uint32_t>(routed.columns_.size()),
                        static_cast<std::uint16_t>(thresholds.size())});
    }
    Column& column = routed.columns_.emplace_back(Column{feature & Node::kIndexMask, CodeSearch(thresholds)});
    if ((feature & Node::kCategorical) != 0) column.categories = std::move(thresholds);
  }

  bool sets_fit = true;
  routed.routers_.reserve(trees.size());
  for (const Tree& tree : trees) {
    std::optional<LeafRouter>& router = routed.routers_.emplace_back();
    if (!is_small(tree)) continue;
    const auto test_of = [&](const Node& split) {
      const Place place =
          places[place_of<std::int64_t>(key_of(split, split.is_categorical() ? 0 : split.value), keys)];
      LeafRouter::Test test{place.column, {split.missing_left() ? 0U : 1U, place.code - 1U}};
      if (!split.is_categorical()) return test;
      std::vector<std::uint16_t>& codes = test.right_codes.emplace(split.missing_left() ? 0 : 1, 0);
      for (const std::uint32_t category : set_of(tree, split)) {
        const std::size_t at = place_of<std::int64_t>(key_of(split, static_cast<float>(category)), keys);
        sets_fit &= places[at].column == place.column;
        codes.push_back(places[at].code);
      }
      return test;
    };
    const bool vectors = !tree.leaf_vectors.empty();
    router.emplace(std::span(tree.nodes), test_of, vectors ? outputs : 1,
                   [&](const Node& leaf, std::size_t k) {
                     return vectors ? tree.leaf_vectors[leaf.index() * outputs + k] : leaf.value;
                   });
  }
  return sets_fit ? std::optional(std::move(routed)) : std::nullopt;
}

void RoutedTrees::add_to_scores(MatrixView features, const WalkedTrees& walked, std::uint8_t* scratch,
                                float* scores) const {
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const Column& column = columns_[at];
    std::uint8_t* codes = scratch + at * kColumnStride;
    prefetch_ahead(features, column.feature);
    column.search.find(features, column.feature, codes);
    // A value between two categories is neither, as one below them all is.
    for (std::size_t row = 0; !column.categories.empty() && row < features.rows; ++row) {
      if (codes[row] > 1 && column.categories[codes[row] - 1] != features(row, column.feature))
        codes[row] = 1;
    }
  }
  FloatRows rows;
  for (std::size_t at = 0; at < routers_.size(); ++at) {
    if (const std::optional<LeafRouter>& router = routers_[at]) {
      const std::size_t first_output = trees_[at].leaf_vectors.empty() ? trees_[at].output : 0;
      router->add_to_scores(scratch, kColumnStride, features.rows, scores + first_output * kBlockRows);
      continue;
    }
    if (rows.rows() == 0) rows.assign(features);
    walked.add_one(at, rows, {}, scores, 1, kBlockRows);
  }
}

}  // namespace tussock
