#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/split.h"

namespace tussock {

/// Adds a small tree to the scores of byte-coded rows by applying every split to every row. That is many more
/// tests than a walk makes, but a vector does 64 of them at once, on columns that are read in order.
class LeafRouter {
 public:
  static constexpr std::size_t kMostLeaves = 256;  ///< A leaf's number fits a byte.
  /// Rows are taken in groups of this many, so codes may be read that far past the last row.
  static constexpr std::size_t kGroupRows = 256;

  /// Rows in leaf `from` that do not go left move to a new leaf, numbered one more than the step. Each byte
  /// is held four times over, since a word can be broadcast as it is loaded and a byte cannot.
  struct Step {
    std::uint32_t column;
    std::uint32_t
        shift;  ///< Brings the left range to the bottom of the signed bytes, which all targets compare.
    std::uint32_t last_left;
    std::uint32_t from;
    std::uint32_t set;  ///< For a categorical split, its place among the sets, from 1.
  };

  struct Test {
    std::uint32_t column;
    CodeRange left_codes;
    std::optional<std::vector<std::uint16_t>> right_codes = {};  ///< Takes the place of `left_codes`.
  };

  /// A bit for each code.
  struct alignas(16) CodeSet {
    std::uint8_t bytes[32];
  };

  static bool can_route(std::size_t nodes) { return nodes < 2 * kMostLeaves; }

  /// For nodes with `left` and `value`, parents before their children. test_of(node) describes a split.
  template <class AnyNode, class TestOf>
  LeafRouter(std::span<const AnyNode> nodes, const TestOf& test_of)
      : LeafRouter(nodes, test_of, 1, [](const AnyNode& leaf, std::size_t) { return leaf.value; }) {}

  /// For leaves with a value_of(leaf, k) for each of several outputs.
  template <class AnyNode, class TestOf, class ValueOf>
  LeafRouter(std::span<const AnyNode> nodes, const TestOf& test_of, std::size_t outputs,
             const ValueOf& value_of)
      : table_size_(ceil_divide(nodes.size() / 2 + 1, kTableLeaves) * kTableLeaves),
        values_(outputs * table_size_) {
    std::uint8_t numbers[2 * kMostLeaves] = {};
    steps_.reserve(nodes.size() / 2);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      if (nodes[at].left == 0) {
        for (std::size_t k = 0; k < outputs; ++k)
          values_[k * table_size_ + numbers[at]] = value_of(nodes[at], k);
        continue;
      }
      add_step(test_of(nodes[at]), numbers[at]);
      numbers[nodes[at].left] = numbers[at];
      numbers[nodes[at].left + 1] = steps_.size();
    }
  }

  /// Column c of the rows starts at codes + c * stride. With several outputs there is one group of rows, and
  /// output k starts at scores + k * kGroupRows.
  void add_to_scores(const std::uint8_t* codes, std::size_t stride, std::size_t rows, float* scores) const;

  /// The values of this many leaves are looked up in registers at a time.
  static constexpr std::size_t kTableLeaves = 64;

 private:
  void add_step(const Test& test, std::uint8_t from);

  std::vector<Step> steps_;
  std::vector<CodeSet> sets_;
  std::size_t table_size_;
  std::vector<float> values_;
};

}  // namespace tussock
