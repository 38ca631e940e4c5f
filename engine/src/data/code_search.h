#pragma once

#include <cstdint>
#include <vector>

#include "tussock/matrix.h"

namespace tussock {

/// Turns one feature's values into codes: the number of thresholds that are not above the value, and 0 for
/// NaN. It searches a tree whose nodes are compared with the value as vectors, so a byte code takes two
/// steps.
class CodeSearch {
 public:
  /// Thresholds to a node. The narrow one fits an AVX2 vector, and is taken where two levels of it suffice.
  static constexpr std::size_t kNarrow = 8;
  static constexpr std::size_t kWide = 16;

  struct Nodes {
    std::size_t fan_out = kNarrow;
    /// Level by level from the root. An entry is the last threshold under that child.
    std::vector<float> thresholds;
    std::vector<std::uint32_t> level_starts;
  };

  /// In ascending order.
  explicit CodeSearch(std::vector<float> thresholds);

  void find(MatrixView features, std::size_t column, std::uint8_t* codes) const;
  void find(MatrixView features, std::size_t column, std::uint16_t* codes) const;

 private:
  Nodes nodes_;
};

}  // namespace tussock
