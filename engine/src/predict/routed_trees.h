#pragma once

#include "data/code_search.h"
#include "predict/leaf_router.h"
#include "predict/walked_trees.h"

namespace tussock {

/// The batch path for small trees: each value is coded once, against the thresholds that the trees use, and
/// the trees then run on bytes with a row in each SIMD lane.
class RoutedTrees {
 public:
  static constexpr std::size_t kBlockRows = LeafRouter::kGroupRows;

  /// Returns nothing if many trees are too large, leaves have long vectors, or the trees name more categories
  /// of a feature than a byte can tell apart. The trees outlive the result.
  static std::optional<RoutedTrees> make(std::span<const Tree> trees, std::size_t outputs);

  /// The bytes of scratch space that add_to_scores() needs.
  std::size_t scratch_bytes() const { return columns_.size() * kColumnStride; }

  /// For up to kBlockRows rows. Output k of a row is at k * kBlockRows + row. The few large trees are
  /// `walked`.
  void add_to_scores(MatrixView features, const WalkedTrees& walked, std::uint8_t* scratch,
                     float* scores) const;

 private:
  /// An odd number of cache lines.
  static constexpr std::size_t kColumnStride = kBlockRows + 64;

  /// A feature with more thresholds than a byte can count has several columns.
  struct Column {
    std::uint32_t feature;
    CodeSearch search;
    std::vector<float> categories = {};  ///< For categorical splits, the thresholds of the search.
  };

  std::span<const Tree> trees_;
  std::vector<Column> columns_;
  std::vector<std::optional<LeafRouter>> routers_;
};

}  // namespace tussock
