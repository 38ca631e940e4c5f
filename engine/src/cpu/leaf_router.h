#pragma once

#include <span>

#include "core/split.h"
#include "data/coded_columns.h"

namespace tussock::cpu {

/// Adds a small tree to the training scores by applying every split to every row. That is many more tests
/// than a walk makes, but a vector does 64 of them at once on columns that are read in order. It also spares
/// the last partition, and reaches the rows that were not sampled.
class LeafRouter {
 public:
  static constexpr std::size_t kMostLeaves = 256;  ///< A leaf's number fits a byte.

  /// Rows in leaf `from` that do not go left move to a new leaf, numbered one more than the step.
  struct Step {
    const std::uint8_t* codes;
    CodeRange left_codes;
    std::uint8_t from;
  };

  static bool can_route(std::span<const GrownNode> nodes, const CodedColumns& columns) {
    return nodes.size() < 2 * kMostLeaves && !columns.long_codes();
  }

  /// Parents must come before their children.
  LeafRouter(std::span<const GrownNode> nodes, const CodedColumns& columns, const Cuts& cuts);

  void add_to_scores(std::size_t begin, std::size_t end, float* scores) const;

 private:
  std::vector<Step> steps_;
  std::vector<float> values_;
};

}  // namespace tussock::cpu
