#pragma once

#include "data/coded_columns.h"

namespace tussock::cpu {

struct SparseEntry {
  std::uint32_t place;  ///< Among the node's rows.
  std::uint32_t code;
};

/// Finds which of a sparse column's entries are in a CART node.
class NodeEntries {
 public:
  NodeEntries(MatrixView features, const CodedColumns& columns) : features_(features), columns_(columns) {}

  /// `draws` is about how many features will be asked for.
  void start(std::span<const std::uint32_t> rows, std::size_t draws);
  /// Valid until the next call.
  std::span<const SparseEntry> of(std::uint32_t feature);

 private:
  MatrixView features_;
  const CodedColumns& columns_;
  std::span<const std::uint32_t> rows_;
  std::vector<std::uint32_t> place_of_row_;
  /// In a small node most features have no entry, which its own rows show at once.
  bool knows_features_ = false;
  std::uint64_t node_ = 0;
  std::vector<std::uint64_t> last_node_with_feature_;
  std::vector<SparseEntry> found_;
};

}  // namespace tussock::cpu
