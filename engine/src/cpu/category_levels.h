#pragma once

#include <span>

#include "core/cart.h"
#include "data/cuts.h"

namespace tussock::cpu {

/// Replaces a CART node's codes for a categorical feature by the levels of its CategoryOrder.
class CategoryLevels {
 public:
  struct NodeRows {
    const std::int32_t* weights;
    const std::int32_t* targets;  ///< Null for classes.
    const float* labels;
    std::uint64_t key;
    std::uint32_t feature;
    bool random;
  };

  void apply(std::span<std::int32_t> codes, const FeatureCuts& cut, const NodeRows& node);

 private:
  /// All zero between calls.
  struct Tally {
    std::int32_t weight = 0;
    std::int32_t target = 0;
    std::int32_t level = 0;
  };

  std::vector<Tally> by_code_;
  std::vector<std::uint32_t> present_;
};

}  // namespace tussock::cpu
