#pragma once

#include <cstdint>
#include <vector>

#include "tussock/matrix.h"

namespace tussock {

/// Turns one feature's values into codes: the number of thresholds that are not above the value, and 0 for
/// NaN. It searches a tree with 16 thresholds to a node, so a byte code takes two vector compares.
class CodeSearch {
 public:
  /// In ascending order.
  explicit CodeSearch(std::vector<float> thresholds);

  void find(MatrixView features, std::size_t column, std::uint8_t* codes) const;
  void find(MatrixView features, std::size_t column, std::uint16_t* codes) const;

 private:
  std::vector<float>
      nodes_;  ///< Level by level from the root. An entry is the last threshold under that child.
  std::vector<std::uint32_t> level_starts_;
};

}  // namespace tussock
