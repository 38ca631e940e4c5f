#include "cpu/branch.h"

#include <algorithm>
#include <utility>

#include "append.h"

namespace tussock::cpu {

void Branch::start(const GrownNode& top, std::size_t shards) {
  nodes = {top};
  lists.clear();
  ends_by_shard.resize(shards);
  for (std::vector<End>& ends : ends_by_shard) ends.clear();
}

void Branch::deal_ends_to_shards(std::uint32_t shard_rows) {
  for (auto [id, rest] : std::exchange(ends_by_shard.front(), {})) {
    while (rest.count > 0) {
      const std::size_t shard = rest.rows[0] / shard_rows;
      const auto count = static_cast<std::uint32_t>(
          std::lower_bound(rest.rows, rest.rows + rest.count, (shard + 1) * shard_rows) - rest.rows);
      ends_by_shard[shard].push_back({id, {rest.rows, rest.room, count}});
      rest = {rest.rows + count, rest.room + count, rest.count - count};
    }
  }
}

void Branch::graft(std::uint32_t id, const Branch& other) {
  const auto new_id = [id, last = static_cast<std::uint32_t>(nodes.size() - 1)](std::uint32_t old) {
    return old == 0 ? id : last + old;
  };
  nodes.resize(nodes.size() + other.nodes.size() - 1);
  for (std::uint32_t old = 0; old < other.nodes.size(); ++old) {
    GrownNode& node = nodes[new_id(old)] = other.nodes[old];
    if (node.left != 0) node.left = new_id(node.left);
    if (node.categorical) node.bin += lists.size();
  }
  append(lists, other.lists);
  for (std::size_t shard = 0; shard < ends_by_shard.size(); ++shard) {
    for (const End& end : other.ends_by_shard[shard])
      ends_by_shard[shard].push_back({new_id(end.id), end.segment});
  }
}

}  // namespace tussock::cpu
