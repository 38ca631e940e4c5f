#include "train/backend.h"

namespace tussock {

Tree assemble_tree(std::span<const GrownNode> grown, const Cuts& cuts, std::uint32_t output) {
  Tree tree{.output = output};
  tree.nodes.reserve(grown.size());
  tree.gains.reserve(grown.size());
  tree.covers.reserve(grown.size());
  std::vector<std::uint32_t> order = {0};
  for (std::size_t at = 0; at < order.size(); ++at) {
    const GrownNode& node = grown[order[at]];
    tree.gains.push_back(node.gain);
    tree.covers.push_back(node.cover);
    if (node.left == 0) {
      tree.nodes.push_back({.tagged_index = node.feature, .value = node.value});
      continue;
    }
    tree.nodes.push_back({.left = static_cast<std::uint32_t>(order.size()),
                          .tagged_index = node.feature | (node.missing_left ? Node::kMissingLeft : 0),
                          .value = cuts[node.feature].thresholds[node.bin]});
    order.insert(order.end(), {node.left, node.left + 1});
  }
  return tree;
}

}  // namespace tussock
