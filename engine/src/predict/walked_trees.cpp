#include "predict/walked_trees.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "predict/walk.h"

namespace tussock {
namespace {

using Stop = WalkedTrees::Stop;
using CategorySet = WalkedTrees::CategorySet;

constexpr std::size_t kWalks = 512;
/// Up to this depth, taking every walk through every level costs less than finding those that have arrived.
constexpr std::uint32_t kShallow = 8;
constexpr std::size_t kStopsPerLine = 64 / sizeof(Stop);

struct SparseRow {
  const MatrixView& matrix;
  std::size_t row;

  float operator[](std::size_t column) const { return matrix(row, column); }
};

/// The most that a step must be ready for.
enum class Hazard : std::uint8_t { none, missing, categories };

template <Hazard Worst, class Row>
TUSSOCK_INLINE const Stop* step_down(const Stop* stop, Row row, const CategorySet* sets) {
  const Node node = stop->node;
  const float value = row[node.index()];
  bool right = value >= node.value;
  if (Worst != Hazard::none)
    right |= (static_cast<int>(is_missing(value)) & static_cast<int>(!node.missing_left())) != 0;
  if (Worst == Hazard::categories && node.is_categorical()) {
    const CategorySet set = sets[same_bits<std::uint32_t>(node.value)];
    right = !category_goes_left(node, set.data(), set.size(), value);
  }
  return stop + node.left + (right ? 1 : 0);
}

/// Takes `count` walks from their `places` to their leaves.
template <Hazard Worst, class RowOf>
void walk_as(std::size_t count, std::uint32_t depth, const RowOf& row_of, const CategorySet* sets,
             const Stop** __restrict places) {
  for (std::uint32_t level = 0; level < std::min(depth, kShallow); level += 2) {
    for (std::size_t walk = 0; walk < count; ++walk) {
      const auto row = row_of(walk);
      places[walk] = step_down<Worst>(step_down<Worst>(places[walk], row, sets), row, sets);
    }
  }
  if (depth <= kShallow) return;
  std::uint16_t walking[kWalks];
  std::uint8_t moved[kWalks];
  std::iota(walking, walking + count, 0);
  while (count > 0) {
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t walk = walking[at];
      const auto row = row_of(walk);
      const Stop* before = step_down<Worst>(places[walk], row, sets);
      places[walk] = step_down<Worst>(before, row, sets);
      moved[at] = places[walk] != before ? 1 : 0;
    }
    // In the loop above, each walk's load from the list would wait to learn where the last one stored, and
    // the walks would miss the cache one after another.
    std::size_t kept = 0;
    for (std::size_t at = 0; at < count; ++at) {
      walking[kept] = walking[at];
      kept += moved[at];
    }
    count = kept;
  }
}

template <class RowOf>
void walk(std::size_t count, std::uint32_t depth, const RowOf& row_of, bool has_missing,
          std::span<const CategorySet> sets, const Stop** places) {
  const auto take = !sets.empty() ? walk_as<Hazard::categories, RowOf>
                    : has_missing ? walk_as<Hazard::missing, RowOf>
                                  : walk_as<Hazard::none, RowOf>;
  take(count, depth, row_of, sets.data(), places);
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
std::uint32_t lay_out(const Tree& tree, std::size_t outputs, std::uint32_t first_set, Stop* stops) {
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
    stops[at] = {{choose(node.left - at, 0), choose(node.tagged_index, Node::kMissingLeft),
                  same_bits<float>(choose(bits, ~0U))},
                 details.empty() ? bits : details[choose(0, node.index())]};
    if (node.is_categorical())
      stops[at].node.value = same_bits<float>(first_set + static_cast<std::uint32_t>(node.value));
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
    layouts_.push_back({&tree, next + 1, lay_out(tree, outputs, sets_.size(), next + 1), tree.output});
    next += 1 + tree.nodes.size();
    depth_ = std::max(depth_, layouts_.back().depth);
    sets_.insert(sets_.end(), tree.category_sets.begin(), tree.category_sets.end());
    has_vectors_ |= !tree.leaf_vectors.empty();
  }
}

void WalkedTrees::add_all(const float* row, bool has_missing, float* sums) const {
  const Stop* places[kWalks];
  for (std::size_t first = 0; first < layouts_.size(); first += kWalks) {
    const Layout* layouts = &layouts_[first];
    const std::size_t count = std::min(kWalks, layouts_.size() - first);
    for (std::size_t at = 0; at < count; ++at) places[at] = layouts[at].root;
    walk(count, depth_, [row](std::size_t) { return row; }, has_missing, sets_, places);
    if (outputs_ == 1 && !has_vectors_) {
      float sum = *sums;
      for (std::size_t at = 0; at < count; ++at) sum += same_bits<float>(places[at]->detail);
      *sums = sum;
      continue;
    }
    for (std::size_t at = 0; at < count; ++at) {
      if (has_vectors_ && !layouts[at].tree->leaf_vectors.empty()) {
        add_vector(*layouts[at].tree, places[at]->detail, outputs_, sums, 1);
      } else {
        sums[layouts[at].output] += same_bits<float>(places[at]->detail);
      }
    }
  }
}

template <class Visit>
void WalkedTrees::walk_rows(const Layout& layout, const FloatRows& rows,
                            std::span<const std::uint32_t> chosen, const Visit& visit) const {
  const std::size_t total = chosen.empty() ? rows.rows() : chosen.size();
  // Reading a tree in order is several times quicker than missing the cache on a fair part of it.
  const std::size_t nodes = layout.tree->nodes.size();
  for (std::size_t at = 0; 16 * total > nodes && at < nodes; at += kStopsPerLine)
    __builtin_prefetch(layout.root + at);
  const Stop* places[kWalks];
  const float* values[kWalks];
  for (std::size_t first = 0; first < total; first += kWalks) {
    const std::size_t count = std::min(kWalks, total - first);
    const auto row_at = [&](std::size_t at) { return chosen.empty() ? first + at : chosen[first + at]; };
    std::fill_n(places, count, layout.root);
    if (rows.view().is_sparse()) {
      walk_as<Hazard::categories>(
          count, layout.depth, [&](std::size_t at) { return SparseRow{rows.view(), row_at(at)}; },
          sets_.data(), places);
    } else {
      for (std::size_t at = 0; at < count; ++at) values[at] = rows.row(row_at(at));
      walk(
          count, layout.depth, [&values](std::size_t at) { return values[at]; }, rows.has_missing(), sets_,
          places);
    }
    for (std::size_t at = 0; at < count; ++at) visit(row_at(at), places[at]);
  }
}

void WalkedTrees::add_one(std::size_t tree, const FloatRows& rows, std::span<const std::uint32_t> chosen,
                          float* sums, std::size_t stride, std::size_t output_stride) const {
  const Layout layout = layouts_[tree];
  if (layout.tree->leaf_vectors.empty()) {
    return walk_rows(layout, rows, chosen, [=](std::size_t row, const Stop* leaf) {
      sums[layout.output * output_stride + row * stride] += same_bits<float>(leaf->detail);
    });
  }
  walk_rows(layout, rows, chosen, [=, outputs = outputs_](std::size_t row, const Stop* leaf) {
    add_vector(*layout.tree, leaf->detail, outputs, sums + row * stride, output_stride);
  });
}

void WalkedTrees::find_leaves(std::size_t tree, const FloatRows& rows, std::uint32_t* leaves,
                              std::size_t stride) const {
  const Layout layout = layouts_[tree];
  walk_rows(layout, rows, {},
            [=](std::size_t row, const Stop* leaf) { leaves[row * stride] = leaf - layout.root; });
}

}  // namespace tussock
