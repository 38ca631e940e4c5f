// What growth has decided about a whole boosted tree, or about the part of one below some node.
#pragma once

#include <vector>

#include "core/categories.h"

namespace tussock::cpu {

/// A node's rows in one shard, in ascending order.
struct Segment {
  const std::uint32_t* rows;
  std::uint32_t* room;  ///< Where a partition writes them, which may be where they are.
  std::uint32_t count;
};

struct Branch {
  /// A node whose rows growth did not partition.
  struct End {
    std::uint32_t id;
    Segment segment;
  };

  std::vector<GrownNode> nodes;  ///< Parents come before their children.
  std::vector<CategoryList> lists;
  std::vector<std::vector<End>> ends_by_shard;

  void start(const GrownNode& top, std::size_t shards);
  /// For a branch that grew with all its rows in the first shard.
  void deal_ends_to_shards(std::uint32_t shard_rows);
  /// Puts `other` in the place of the leaf `id`.
  void graft(std::uint32_t id, const Branch& other);
};

}  // namespace tussock::cpu
