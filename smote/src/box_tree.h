// The search for few dimensions: a k-d tree with 16 children to a node, so that one pass of SIMD measures the
// bounding boxes of them all. The lowest level's children are the points themselves.
#pragma once

#include <vector>

#include "kernels.h"
#include "search_space.h"

namespace tussock::neighbors {

class BoxTree {
 public:
  BoxTree(const SearchSpace& space, std::size_t k);

  /// Offers `nearest` every row that could be one of its k.
  void search(Nearest& nearest) const { visit(levels_.size(), 0, nearest); }

 private:
  struct Boxes {
    PackedRows lows;
    PackedRows highs;
  };

  /// `level` 0 is a group of points; level n is a group of levels_[n - 1].
  void visit(std::size_t level, std::size_t group, Nearest& nearest) const;

  const Matrix& rough_;
  std::vector<std::uint32_t> order_;
  PackedRows points_;
  std::vector<Boxes> levels_;
};

}  // namespace tussock::neighbors
