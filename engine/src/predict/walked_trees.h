#pragma once

#include <span>
#include <vector>

#include "data/buffer.h"
#include "data/float_rows.h"
#include "tussock/tree.h"

namespace tussock {

/// Trees of any size, laid out so that a step down has no branch. Many walks are under way at once (of one
/// row down many trees, or of many rows down one) so that the processor overlaps their loads.
class WalkedTrees {
 public:
  /// A leaf leads to itself: its threshold is NaN, which no value reaches, and missing values go left.
  struct alignas(16) Stop {
    /// Its `left` counts from this stop. A categorical split's `value` has the bits of its set's number.
    Node node;
    /// A scalar leaf's bits, or a vector leaf's row, or kWholeVote with the one output to which it adds 1.
    std::uint32_t detail;
  };
  using CategorySet = std::span<const std::uint32_t>;
  static constexpr std::uint32_t kWholeVote = 1U << 31;

  struct Layout {
    const Tree* tree;
    const Stop* root;
    std::uint32_t depth;
    std::uint32_t output;
  };

  /// The trees outlive this.
  WalkedTrees(std::span<const Tree> trees, std::size_t outputs);

  /// Adds every tree to one row's sums, with no allocation.
  void add_all(const float* row, bool has_missing, float* sums) const;

  /// Adds one tree to the rows that are `chosen`, or to all if there is no list. A row's sums start at row *
  /// stride, and its output k is `output_stride` * k further on.
  void add_one(std::size_t tree, const FloatRows& rows, std::span<const std::uint32_t> chosen, float* sums,
               std::size_t stride, std::size_t output_stride = 1) const;

  /// Writes the node at which each row leaves one tree, `stride` apart.
  void find_leaves(std::size_t tree, const FloatRows& rows, std::uint32_t* leaves, std::size_t stride) const;

 private:
  /// Calls visit(row, its leaf) for the rows that are `chosen`, or for all if there is no list.
  template <class Visit>
  void walk_rows(const Layout& layout, const FloatRows& rows, std::span<const std::uint32_t> chosen,
                 const Visit& visit) const;

  std::size_t outputs_;
  bool has_vectors_ = false;
  std::uint32_t depth_ = 0;
  std::vector<Layout> layouts_;
  Buffer<Stop> stops_;
  std::vector<CategorySet> sets_;
};

}  // namespace tussock
