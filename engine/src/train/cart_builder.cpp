#include "train/cart_builder.h"

#include <algorithm>
#include <numeric>

namespace tussock {

std::uint32_t feature_order_size(std::uint32_t features) {
  for (std::uint32_t number = std::max(features, 2U);; ++number) {
    std::uint32_t divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) ++divisor;
    if (divisor * divisor > number) return number;
  }
}

/// Each feature goes to its random_rank(). Scrambling all indices first lets the steps overlap.
void CartBuilder::order_features(std::uint64_t key) {
  const std::uint32_t size = feature_order_size(job_.cart.features);
  const Scramble scramble(size);
  std::vector<std::uint32_t> next(scramble.domain());
  for (std::size_t index = 0; index < next.size(); ++index) next[index] = scramble(key, index);
  feature_order_.assign(size, FeatureDraws::kPadding);
  for (std::uint32_t feature = 0; feature < job_.cart.features; ++feature) {
    std::uint32_t rank = next[feature];
    while (rank >= size) rank = next[rank];
    feature_order_[rank] = feature;
  }
}

void CartBuilder::start(std::size_t tree) {
  tree += job_.first_tree;
  job_.bagging.draw(tree, samples_);
  const std::uint64_t key = job_.bagging.key_of_tree(tree);
  order_features(key_for(key, Draw::features));
  if (job_.min_impurity_decrease > 0 || job_.min_weight_fraction_leaf > 0) {
    const double weight = std::accumulate(samples_.weights.begin(), samples_.weights.end(), 0.0);
    least_gain_ = job_.min_impurity_decrease * weight;
    least_weight_ = static_cast<float>(job_.min_weight_fraction_leaf * weight);
  }
  nodes_.clear();
  ranges_.clear();
  offers_.clear();
  add_node(0, {0, static_cast<std::uint32_t>(samples_.rows.size())}, key_for(key, Draw::root));
}

void CartBuilder::add_node(std::uint32_t depth, Range range, std::uint64_t key) {
  if (depth < job_.max_depth && range.rows >= job_.least_rows_to_split) {
    waiting_.push_back(
        {static_cast<std::uint32_t>(nodes_.size()), depth, range.begin, range.rows, key, least_weight_});
  }
  nodes_.emplace_back();
  ranges_.push_back(range);
}

std::optional<CartNode> CartBuilder::next_node() {
  while (waiting_.empty() && unreported_ == 0 && !offers_.empty() &&
         (nodes_.size() + 1) / 2 < job_.max_leaves) {
    std::pop_heap(offers_.begin(), offers_.end());
    make_split(offers_.back().node, offers_.back().split);
    offers_.pop_back();
  }
  if (waiting_.empty()) return std::nullopt;
  const CartNode node = waiting_.back();
  waiting_.pop_back();
  ++unreported_;
  return node;
}

void CartBuilder::report(const CartNode& node, const CartSplit& split) {
  --unreported_;
  if (split.left_rows == 0 || split.gain < least_gain_) return;
  if (job_.max_leaves == kUnlimited) return make_split(node, split);
  offers_.push_back({node, split});
  std::push_heap(offers_.begin(), offers_.end());
}

void CartBuilder::make_split(const CartNode& node, const CartSplit& split) {
  nodes_[node.id] = {.left = static_cast<std::uint32_t>(nodes_.size()),
                     .feature = split.feature,
                     .bin = split.bin,
                     .missing_left = split.missing_left,
                     .categorical = job_.cuts[split.feature].categorical,
                     .gain = split.gain};
  add_node(node.depth + 1, {node.begin, split.left_rows}, key_for(node.key, Draw::left_child));
  add_node(node.depth + 1, {node.begin + split.left_rows, node.rows - split.left_rows},
           key_for(node.key, Draw::right_child));
}

void CartBuilder::describe_leaf(GrownNode& leaf, Range range) const {
  // Measuring from the first target makes the mean of equal targets exact.
  const double origin = samples_.labels[range.begin];
  double weight = 0;
  double offset = 0;
  for (std::uint32_t at = range.begin; at < range.begin + range.rows; ++at) {
    weight += samples_.weights[at];
    offset += samples_.weights[at] * (samples_.labels[at] - origin);
  }
  leaf.cover = static_cast<float>(weight);
  if (job_.classes == 0) leaf.value = static_cast<float>(origin + offset / weight);
}

/// Each leaf's index is that of its range when this starts. Leaves of one class share a vector.
void CartBuilder::add_leaf_vectors(Tree& tree) const {
  constexpr std::uint32_t kNone = ~0U;
  std::vector<std::uint32_t> vector_of_class(job_.classes, kNone);
  std::vector<double> weights(job_.classes);
  const auto add_vector = [&] {
    tree.leaf_vectors.resize(tree.leaf_vectors.size() + job_.classes);
    return static_cast<std::uint32_t>(tree.leaf_vectors.size() / job_.classes - 1);
  };
  for (Node& leaf : tree.nodes) {
    if (!leaf.is_leaf()) continue;
    const Range range = ranges_[leaf.index()];
    const auto labels = std::span(samples_.labels).subspan(range.begin, range.rows);
    auto winner = static_cast<std::size_t>(labels.front());
    // A partition that max_leaves or min_impurity_decrease declined has disturbed the order of classes.
    if (std::ranges::count(labels, labels.front()) < std::ssize(labels)) {
      std::ranges::fill(weights, 0);
      for (std::uint32_t at = 0; at < range.rows; ++at) {
        weights[static_cast<std::size_t>(labels[at])] += samples_.weights[range.begin + at];
      }
      if (!job_.hard_votes) {
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        leaf.tagged_index = add_vector();
        std::ranges::transform(weights, &tree.leaf_vectors[leaf.index() * job_.classes],
                               [&](double weight) { return static_cast<float>(weight / total); });
        continue;
      }
      winner = std::ranges::max_element(weights) - weights.begin();
    }
    if (vector_of_class[winner] == kNone) {
      vector_of_class[winner] = add_vector();
      tree.leaf_vectors[vector_of_class[winner] * job_.classes + winner] = 1;
    }
    leaf.tagged_index = vector_of_class[winner];
  }
}

/// A category that a node never saw goes left, so that should be the larger side.
void CartBuilder::put_smaller_categories_right() {
  for (std::size_t id = nodes_.size(); job_.categories.rows > 0 && id-- > 0;) {
    GrownNode& node = nodes_[id];
    if (!node.categorical) continue;
    // A side with only missing values stays left, since a set may not be empty.
    const bool left_is_larger = ranges_[node.left].rows >= ranges_[node.left + 1].rows;
    if (left_is_larger || categories_in_range(ranges_[node.left], node.feature).empty()) continue;
    std::swap(nodes_[node.left], nodes_[node.left + 1]);
    std::swap(ranges_[node.left], ranges_[node.left + 1]);
    node.missing_left = !node.missing_left;
  }
}

/// Sets are read from the rows, so that back ends need not report sets.
std::vector<std::uint32_t> CartBuilder::categories_in_range(Range range, std::uint32_t feature) const {
  std::vector<std::uint32_t> categories;
  for (const std::uint32_t row : std::span(samples_.rows).subspan(range.begin, range.rows)) {
    const float value = job_.categories(row, feature);
    if (is_missing(value)) continue;
    const auto place = std::ranges::lower_bound(categories, static_cast<std::uint32_t>(value));
    if (place == categories.end() || *place != static_cast<std::uint32_t>(value))
      categories.insert(place, static_cast<std::uint32_t>(value));
  }
  return categories;
}

Tree CartBuilder::finish() {
  put_smaller_categories_right();
  for (std::uint32_t id = nodes_.size(); id-- > 0;) {
    GrownNode& node = nodes_[id];
    if (node.left != 0) {
      node.cover = nodes_[node.left].cover + nodes_[node.left + 1].cover;
      continue;
    }
    describe_leaf(node, ranges_[id]);
    if (job_.classes > 0) node.feature = id;
  }
  Tree tree = assemble_tree(nodes_, job_.cuts, 0, [this](const GrownNode& split) {
    return categories_in_range(ranges_[split.left + 1], split.feature);
  });
  if (job_.classes > 0) add_leaf_vectors(tree);
  return tree;
}

}  // namespace tussock
