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
constexpr int kStepsBetweenChecks = 3;
constexpr std::size_t kStopsPerLine = 64 / sizeof(Stop);

struct SparseRow {
  const MatrixView& matrix;
  std::size_t row;

  float operator[](std::size_t column) const { return matrix(row, column); }
};

const Stop& stop_at(const Layout& layout, std::size_t offset) {
  return *reinterpret_cast<const Stop*>(reinterpret_cast<const std::byte*>(layout.root) + offset);
}

/// The rare step that needs more than a Stop holds.
__attribute__((noinline)) std::uint32_t step_by_node(const Layout& layout, std::uint32_t offset,
                                                     float value) {
  const Node& node = layout.tree->nodes[offset / sizeof(Stop)];
  if (node.is_leaf()) return offset;
  bool left = goes_left(node, value);
  if (node.is_categorical()) {
    const std::vector<std::uint32_t>& set = layout.tree->category_sets[static_cast<std::size_t>(node.value)];
    left = category_goes_left(node, set.data(), set.size(), value);
  }
  return (node.left + (left ? 0 : 1)) * sizeof(Stop);
}

/// `Plain` promises that the row has no missing value and the tree no categories.
template <bool Plain, class Row>
TUSSOCK_INLINE std::uint32_t step_down(const Layout& layout, std::uint32_t offset, Row row) {
  const Stop stop = stop_at(layout, offset);
  const float value = row[Plain ? stop.feature : stop.feature & Node::kIndexMask];
  if (!Plain && (is_missing(value) || (stop.feature & Node::kCategorical) != 0)) [[unlikely]] {
    return step_by_node(layout, offset, value);
  }
  return __builtin_expect_with_probability(value >= stop.threshold, 1, 0.5) ? stop.detail : stop.left;
}

/// Takes `count` walks to their leaves, and writes the leaves' offsets.
template <bool Plain, class LayoutOf, class RowOf>
void walk_as(std::size_t count, std::uint32_t depth, const LayoutOf& layout_of, const RowOf& row_of,
             std::uint32_t* __restrict places) {
  const auto advance = [&]<int Steps>(std::size_t walk, std::uint32_t place) {
    const Layout& layout = layout_of(walk);
    const auto row = row_of(walk);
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
}

template <class... Arguments>
void walk(bool plain, const Arguments&... arguments) {
  plain ? walk_as<true>(arguments...) : walk_as<false>(arguments...);
}

/// Calls visit(row, offset of its leaf) for the rows that are `chosen`, or for all if there is no list.
template <class Visit>
void walk_rows(Layout layout, const FloatRows& rows, std::span<const std::uint32_t> chosen,
               const Visit& visit) {
  const std::size_t total = chosen.empty() ? rows.rows() : chosen.size();
  const auto layout_of = [layout](std::size_t) { return layout; };
  // Reading a tree in order is several times quicker than missing the cache on a fair part of it.
  const std::size_t nodes = layout.tree->nodes.size();
  for (std::size_t at = 0; 16 * total > nodes && at < nodes; at += kStopsPerLine)
    __builtin_prefetch(layout.root + at);
  std::uint32_t places[kWalks];
  const float* values[kWalks];
  for (std::size_t first = 0; first < total; first += kWalks) {
    const std::size_t count = std::min(kWalks, total - first);
    const auto row_at = [&](std::size_t at) { return chosen.empty() ? first + at : chosen[first + at]; };
    if (rows.view().is_sparse()) {
      walk_as<false>(
          count, layout.depth, layout_of, [&](std::size_t at) { return SparseRow{rows.view(), row_at(at)}; },
          places);
    } else {
      for (std::size_t at = 0; at < count; ++at) values[at] = rows.row(row_at(at));
      walk(
          layout.tree->category_sets.empty() && !rows.has_missing(), count, layout.depth, layout_of,
          [&values](std::size_t at) { return values[at]; }, +places);
    }
    for (std::size_t at = 0; at < count; ++at) visit(row_at(at), places[at]);
  }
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
    stops[at] = {
        same_bits<float>(choose(bits, ~0U)), choose(node.tagged_index & ~Node::kMissingLeft, 0),
        choose(node.left, at) * static_cast<std::uint32_t>(sizeof(Stop)),
        choose((node.left + 1) * sizeof(Stop), details.empty() ? bits : details[choose(0, node.index())])};
    reached += choose(2, 0);
  }
  return depth;
}

}  // namespace

WalkedTrees::WalkedTrees(std::span<const Tree> trees, std::size_t outputs) : outputs_(outputs) {
  std::size_t stops = 0;
  // With a spare stop before each root, siblings share a cache line.
  for (const Tree& tree : trees) stops += 1 + tree.nodes.size();
  stops_ = Buffer<Stop>(stops);
  Stop* next = stops_.data();
  for (const Tree& tree : trees) {
    layouts_.push_back({&tree, next + 1, lay_out(tree, outputs, next + 1), tree.output});
    next += 1 + tree.nodes.size();
    depth_ = std::max(depth_, layouts_.back().depth);
    has_categories_ |= !tree.category_sets.empty();
    has_vectors_ |= !tree.leaf_vectors.empty();
  }
}

void WalkedTrees::add_all(const float* row, bool has_missing, float* sums) const {
  std::uint32_t places[kWalks];
  for (std::size_t first = 0; first < layouts_.size(); first += kWalks) {
    const Layout* layouts = &layouts_[first];
    const std::size_t count = std::min(kWalks, layouts_.size() - first);
    walk(
        !has_categories_ && !has_missing, count, depth_,
        [layouts](std::size_t at) -> const Layout& { return layouts[at]; },
        [row](std::size_t) { return row; }, +places);
    const auto detail_at = [&](std::size_t at) { return stop_at(layouts[at], places[at]).detail; };
    if (outputs_ == 1 && !has_vectors_) {
      float sum = *sums;
      for (std::size_t at = 0; at < count; ++at) sum += same_bits<float>(detail_at(at));
      *sums = sum;
      continue;
    }
    for (std::size_t at = 0; at < count; ++at) {
      if (has_vectors_ && !layouts[at].tree->leaf_vectors.empty()) {
        add_vector(*layouts[at].tree, detail_at(at), outputs_, sums, 1);
      } else {
        sums[layouts[at].output] += same_bits<float>(detail_at(at));
      }
    }
  }
}

void WalkedTrees::add_one(std::size_t tree, const FloatRows& rows, std::span<const std::uint32_t> chosen,
                          float* sums, std::size_t stride, std::size_t output_stride) const {
  const Layout layout = layouts_[tree];
  if (layout.tree->leaf_vectors.empty()) {
    return walk_rows(layout, rows, chosen, [=](std::size_t row, std::uint32_t place) {
      sums[layout.output * output_stride + row * stride] += same_bits<float>(stop_at(layout, place).detail);
    });
  }
  walk_rows(layout, rows, chosen, [=, this](std::size_t row, std::uint32_t place) {
    add_vector(*layout.tree, stop_at(layout, place).detail, outputs_, sums + row * stride, output_stride);
  });
}

void WalkedTrees::find_leaves(std::size_t tree, const FloatRows& rows, std::uint32_t* leaves,
                              std::size_t stride) const {
  walk_rows(layouts_[tree], rows, {},
            [=](std::size_t row, std::uint32_t place) { leaves[row * stride] = place / sizeof(Stop); });
}

}  // namespace tussock
