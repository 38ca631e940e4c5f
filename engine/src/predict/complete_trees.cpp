#include "predict/complete_trees.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/elementary.h"
#include "settled.h"

namespace tussock {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t kMostDepth = 8;
constexpr std::uint32_t kMostFeatures = 1024;  // Their keys are on the stack.
constexpr std::size_t kMostSwelling = 8;
constexpr std::size_t kTogether = 12;  // Walks whose places stay in registers.

// A tree of n leaves is 3n words. Node i, from 1, has at 2i the highest key that goes left, and at 2i + 1
// which of the row's keys it reads. The leaves' values follow. Word 0 is the tree's output.
constexpr std::size_t tree_words(std::uint32_t depth) { return std::size_t{3} << depth; }

/// Above 0 and below all ones, for any number.
std::uint32_t key_of(float value) { return static_cast<std::uint32_t>(order_key(value)) ^ 1U << 31; }

std::uint32_t depth_of(const Tree& tree) {
  std::uint32_t depth = 0;
  // Nodes are breadth-first, so the last is among the deepest, and parents are found going backwards.
  for (std::size_t child = tree.nodes.size() - 1, at = child; at-- > 0 && depth <= kMostDepth;) {
    if (tree.nodes[at].is_leaf() || child - tree.nodes[at].left > 1) continue;
    child = at;
    ++depth;
  }
  return depth;
}

/// A row has two keys for each feature, which differ only for a missing value: the first sends it left.
void lay_out(const Tree& tree, std::uint32_t depth, std::uint32_t features, std::uint32_t* words) {
  const std::size_t leaves = std::size_t{1} << depth;
  std::uint32_t sources[2 << kMostDepth];
  sources[1] = 0;
  words[0] = tree.output;
  for (std::size_t at = 1; at < leaves; ++at) {
    const Node node = tree.nodes[sources[at]];
    // A leaf hands itself down to both sides.
    sources[2 * at] = node.is_leaf() ? sources[at] : node.left;
    sources[2 * at + 1] = node.is_leaf() ? sources[at] : node.left + 1;
    words[2 * at] = key_of(node.value) - 1;
    words[2 * at + 1] = node.is_leaf() ? 0 : node.index() + (node.missing_left() ? 0 : features);
  }
  for (std::size_t at = leaves; at < 2 * leaves; ++at)
    words[leaves + at] = same_bits<std::uint32_t>(tree.nodes[sources[at]].value);
}

template <std::uint32_t Depth, std::size_t Count, class Add>
TUSSOCK_INLINE void walk_together(const std::uint32_t* first, const std::uint32_t* keys, const Add& add) {
  std::size_t places[Count];
  std::ranges::fill(places, 1);
#pragma GCC unroll 12
  for (std::uint32_t level = 0; level < Depth; ++level) {
#pragma GCC unroll 12
    for (std::size_t at = 0; at < Count; ++at) {
      std::uint64_t node = 0;
      std::memcpy(&node, first + at * tree_words(Depth) + 2 * places[at], sizeof(node));
      places[at] = settled(2 * places[at]) + (static_cast<std::uint32_t>(node) < keys[node >> 32] ? 1 : 0);
    }
  }
#pragma GCC unroll 12
  for (std::size_t at = 0; at < Count; ++at) {
    const std::uint32_t* words = first + at * tree_words(Depth);
    add(words[0], same_bits<float>(words[(1U << Depth) + places[at]]));
  }
}

template <std::uint32_t Depth, bool OneOutput>
void add_trees(const std::uint32_t* words, std::size_t trees, const std::uint32_t* keys, float* sums) {
  float sum = *sums;
  const auto add = [&](std::uint32_t output, float value) { (OneOutput ? sum : sums[output]) += value; };
  for (; trees >= kTogether; trees -= kTogether, words += kTogether * tree_words(Depth))
    walk_together<Depth, kTogether>(words, keys, add);
  for (; trees > 0; --trees, words += tree_words(Depth)) walk_together<Depth, 1>(words, keys, add);
  if (OneOutput) *sums = sum;
}

template <bool OneOutput>
constexpr auto kAddByDepth = []<std::uint32_t... Less>(std::integer_sequence<std::uint32_t, Less...>) {
  return std::array{&add_trees<Less + 1, OneOutput>...};
}(std::make_integer_sequence<std::uint32_t, kMostDepth>());

}  // namespace

std::optional<CompleteTrees> CompleteTrees::make(std::span<const Tree> trees) {
  CompleteTrees complete;
  complete.trees_ = trees.size();
  std::size_t nodes = 0;
  for (const Tree& tree : trees) {
    complete.depth_ = std::max(complete.depth_, depth_of(tree));
    if (complete.depth_ > kMostDepth || !tree.category_sets.empty() || !tree.leaf_vectors.empty()) return {};
    for (const Node& node : tree.nodes)
      complete.features_ = std::max(complete.features_, node.is_leaf() ? 0 : node.index() + 1);
    complete.has_one_output_ &= tree.output == 0;
    nodes += tree.nodes.size();
  }
  const std::size_t steps = trees.size() * complete.depth_;
  if (steps == 0 || complete.features_ > std::min<std::size_t>(kMostFeatures, 2 * steps) ||
      trees.size() << complete.depth_ > kMostSwelling * nodes) {
    return {};
  }
  complete.words_ = Buffer<std::uint32_t>(trees.size() * tree_words(complete.depth_));
  for (std::size_t at = 0; at < trees.size(); ++at)
    lay_out(trees[at], complete.depth_, complete.features_,
            &complete.words_[at * tree_words(complete.depth_)]);
  return complete;
}

void CompleteTrees::add_all(const float* row, float* sums) const {
  std::uint32_t keys[2 * kMostFeatures];
  for (std::size_t at = 0, count = features_; at < count; ++at) {
    const std::uint32_t missing = is_missing(row[at]) ? ~0U : 0;
    keys[at] = key_of(row[at]) & ~missing;
    keys[count + at] = key_of(row[at]) | missing;
  }
  (has_one_output_ ? kAddByDepth<true> : kAddByDepth<false>)[depth_ - 1](words_.data(), trees_, keys, sums);
}

}  // namespace tussock
