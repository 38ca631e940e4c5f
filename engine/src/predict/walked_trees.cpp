#include "predict/walked_trees.h"

#include <algorithm>
#include <cmath>

#include "predict/walk.h"

namespace tussock {
namespace {

using Stop = WalkedTrees::Stop;
using Layout = WalkedTrees::Layout;

constexpr std::size_t kWalks = 256;
/// Up to this depth, taking every walk through every level costs less than finding those that have arrived.
constexpr std::uint32_t kShallow = 8;
constexpr int kStepsBetweenChecks = 4;

bool any_missing(const float* values, std::size_t count) {
  int missing = 0;
  for (std::size_t at = 0; at < count; ++at) missing |= is_missing(values[at]) ? -1 : 0;
  return missing != 0;
}

const Stop& stop_at(const Layout& layout, std::size_t offset) {
  return *reinterpret_cast<const Stop*>(reinterpret_cast<const std::byte*>(layout.root) + offset);
}

/// `Plain` promises that the row has no missing value and the tree no categories.
template <bool Plain>
TUSSOCK_INLINE std::uint32_t step_down(const Layout& layout, std::uint32_t offset, const float* row) {
  const Stop& stop = stop_at(layout, offset);
  const float value = row[Plain ? stop.feature : stop.feature & Node::kIndexMask];
  std::uint32_t next = stop.left + (value >= stop.threshold ? sizeof(Stop) : 0);
  if constexpr (!Plain) {
    if ((stop.feature & Node::kCategorical) != 0) {
      const Node& node = layout.tree->nodes[stop.detail];
      const std::vector<std::uint32_t>& set =
          layout.tree->category_sets[static_cast<std::size_t>(node.value)];
      return stop.left + (category_goes_left(node, set.data(), set.size(), value) ? 0 : sizeof(Stop));
    }
    next += stop.detail & -(static_cast<std::uint32_t>(is_missing(value)) &
                            static_cast<std::uint32_t>(stop.left != offset));
  }
  return next;
}

/// Takes `count` walks to their leaves, and writes the leaves' details.
template <bool Plain, class LayoutOf, class RowOf>
void walk_as(std::size_t count, std::uint32_t depth, const LayoutOf& layout_of, const RowOf& row_of,
             std::uint32_t* __restrict places) {
  const auto advance = [&]<int Steps>(std::size_t walk, std::uint32_t place) {
    const Layout& layout = layout_of(walk);
    const float* row = row_of(walk);
#pragma GCC unroll 4
    for (int step = 0; step < Steps; ++step) place = step_down<Plain>(layout, place, row);
    return place;
  };
  for (std::size_t walk = 0; walk < count; ++walk) places[walk] = advance.template operator()<2>(walk, 0);
  for (std::uint32_t level = 2; level < std::min(depth, kShallow); level += 2) {
    for (std::size_t walk = 0; walk < count; ++walk)
      places[walk] = advance.template operator()<2>(walk, places[walk]);
  }
  std::uint32_t walking[kWalks];
  std::size_t remaining = 0;
  for (std::size_t walk = 0; depth > kShallow && walk < count; ++walk) {
    walking[remaining] = walk;
    remaining += stop_at(layout_of(walk), places[walk]).left != places[walk] ? 1 : 0;
  }
  while (remaining > 0) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < remaining; ++at) {
      const std::uint32_t walk = walking[at];
      const std::uint32_t before = advance.template operator()<kStepsBetweenChecks - 1>(walk, places[walk]);
      places[walk] = advance.template operator()<1>(walk, before);
      walking[kept] = walk;
      kept += places[walk] != before ? 1 : 0;
    }
    remaining = kept;
  }
  for (std::size_t walk = 0; walk < count; ++walk)
    places[walk] = stop_at(layout_of(walk), places[walk]).detail;
}

template <class... Arguments>
void walk(bool plain, const Arguments&... arguments) {
  plain ? walk_as<true>(arguments...) : walk_as<false>(arguments...);
}

TUSSOCK_INLINE void add_vector(const Tree& tree, std::uint32_t detail, std::size_t outputs, float* sums,
                               std::size_t stride) {
  if ((detail & WalkedTrees::kWholeVote) != 0) {
    sums[(detail ^ WalkedTrees::kWholeVote) * stride] += 1;
    return;
  }
  const float* __restrict values = &tree.leaf_vectors[detail * outputs];
  for (std::size_t k = 0; k < outputs; ++k) sums[k * stride] += values[k];
}

/// The detail of a leaf with each of the tree's vectors.
std::vector<std::uint32_t> vector_details(const Tree& tree, std::size_t outputs) {
  std::vector<std::uint32_t> details(tree.leaf_vectors.size() / outputs);
  for (std::uint32_t row = 0; row < details.size(); ++row) {
    const auto values = std::span(tree.leaf_vectors).subspan(row * outputs, outputs);
    const auto one = std::ranges::find(values, 1.0F);
    const bool is_whole_vote =
        one != values.end() && std::ranges::count(values, 0.0F) + 1 == std::ssize(values);
    details[row] = is_whole_vote ? WalkedTrees::kWholeVote | (one - values.begin()) : row;
  }
  return details;
}

/// Returns the tree's depth. Leaves and splits come in no order, so they are told apart without a branch.
std::uint32_t lay_out(const Tree& tree, std::size_t outputs, Stop* stops) {
  const std::vector<std::uint32_t> details = vector_details(tree, outputs);
  std::uint32_t depth = 0;
  for (std::uint32_t at = 0, level_end = 1, reached = 1; at < tree.nodes.size(); ++at) {
    if (at == level_end) {
      ++depth;
      level_end = reached;
    }
    const Node node = tree.nodes[at];
    const std::uint32_t splits = node.is_leaf() ? 0 : ~0U;
    const auto choose = [splits](std::uint32_t split, std::uint32_t leaf) {
      return (split & splits) | (leaf & ~splits);
    };
    const auto bits = same_bits<std::uint32_t>(node.value);
    stops[at] = {same_bits<float>(choose(bits, ~0U)), choose(node.tagged_index & ~Node::kMissingLeft, 0),
                 choose(node.left, at) * static_cast<std::uint32_t>(sizeof(Stop)),
                 choose(node.is_categorical() ? at
                        : node.missing_left() ? 0
                                              : sizeof(Stop),
                        details.empty() ? bits : details[choose(0, node.index())])};
    reached += choose(2, 0);
  }
  return depth;
}

}  // namespace

void FloatRows::assign(MatrixView features) {
  rows_ = features.rows;
  first_ = static_cast<const float*>(features.data.address);
  stride_ = features.row_stride;
  if (features.data.doubles || features.column_stride != 1) {
    copy_.resize(rows_ * features.columns);
    copy_rows(features, copy_.data());
    first_ = copy_.data();
    stride_ = features.columns;
  }
  has_missing_ = false;
  for (std::size_t at = 0; at < rows_ && !has_missing_; ++at)
    has_missing_ = any_missing(row(at), features.columns);
}

WalkedTrees::WalkedTrees(std::span<const Tree> trees, std::size_t outputs) : outputs_(outputs) {
  std::size_t stops = 0;
  // With a spare stop before each root, siblings share a cache line.
  for (const Tree& tree : trees) stops += 1 + tree.nodes.size();
  stops_ = Buffer<Stop>(stops);
  Stop* next = stops_.data();
  for (const Tree& tree : trees) {
    layouts_.push_back({&tree, next + 1, lay_out(tree, outputs, next + 1)});
    next += 1 + tree.nodes.size();
    depth_ = std::max(depth_, layouts_.back().depth);
    has_categories_ |= !tree.category_sets.empty();
    has_vectors_ |= !tree.leaf_vectors.empty();
  }
}

void WalkedTrees::add_all(std::span<const float> row, float* sums) const {
  const bool plain = !has_categories_ && !any_missing(row.data(), row.size());
  std::uint32_t details[kWalks];
  for (std::size_t first = 0; first < layouts_.size(); first += kWalks) {
    const Layout* layouts = &layouts_[first];
    const std::size_t count = std::min(kWalks, layouts_.size() - first);
    walk(
        plain, count, depth_, [layouts](std::size_t at) -> const Layout& { return layouts[at]; },
        [values = row.data()](std::size_t) { return values; }, +details);
    if (outputs_ == 1 && !has_vectors_) {
      float sum = *sums;
      for (std::size_t at = 0; at < count; ++at) sum += same_bits<float>(details[at]);
      *sums = sum;
      continue;
    }
    for (std::size_t at = 0; at < count; ++at) {
      const Tree& tree = *layouts[at].tree;
      if (has_vectors_ && !tree.leaf_vectors.empty()) {
        add_vector(tree, details[at], outputs_, sums, 1);
      } else {
        sums[tree.output] += same_bits<float>(details[at]);
      }
    }
  }
}

void WalkedTrees::add_one(std::size_t number, const FloatRows& rows, std::span<const std::uint32_t> chosen,
                          float* sums, std::size_t stride, std::size_t output_stride) const {
  const Layout layout = layouts_[number];
  const Tree& tree = *layout.tree;
  const std::size_t total = chosen.empty() ? rows.rows() : chosen.size();
  std::uint32_t details[kWalks];
  const float* values[kWalks];
  for (std::size_t first = 0; first < total; first += kWalks) {
    const std::size_t count = std::min(kWalks, total - first);
    const auto row_at = [&](std::size_t at) { return chosen.empty() ? first + at : chosen[first + at]; };
    for (std::size_t at = 0; at < count; ++at) values[at] = rows.row(row_at(at));
    walk(
        tree.category_sets.empty() && !rows.has_missing(), count, layout.depth,
        [layout](std::size_t) { return layout; }, [&values](std::size_t at) { return values[at]; }, +details);
    if (tree.leaf_vectors.empty()) {
      float* output = sums + tree.output * output_stride;
      for (std::size_t at = 0; at < count; ++at) output[row_at(at) * stride] += same_bits<float>(details[at]);
      continue;
    }
    for (std::size_t at = 0; at < count; ++at)
      add_vector(tree, details[at], outputs_, sums + row_at(at) * stride, output_stride);
  }
}

}  // namespace tussock
