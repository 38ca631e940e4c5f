#pragma once

#include <optional>
#include <span>

#include "data/buffer.h"
#include "tussock/tree.h"

namespace tussock {

/// The single-row path for shallow trees. Each is filled out to one depth, so that the children of node i are
/// 2i and 2i + 1, and values are compared as integers. A step is then two loads, a compare and an add.
class CompleteTrees {
 public:
  /// Returns nothing for categories, vector leaves, or trees that filling out would swell.
  static std::optional<CompleteTrees> make(std::span<const Tree> trees);

  /// Adds every tree to one row's sums, with no allocation.
  void add_all(const float* row, float* sums) const;

 private:
  std::size_t trees_ = 0;
  std::uint32_t depth_ = 0;
  std::uint32_t features_ = 0;  ///< Up to the last that a tree reads.
  bool has_one_output_ = true;
  Buffer<std::uint32_t> words_;
};

}  // namespace tussock
