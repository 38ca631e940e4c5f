#include <algorithm>

#include "train/backend.h"

namespace tussock {

CategoriesOf categories_in(std::span<const CategoryList> lists, const Cuts& cuts) {
  return [lists, &cuts](const GrownNode& split) {
    const std::uint32_t first_code = cuts[split.feature].has_missing ? 1 : 0;
    std::vector<std::uint32_t> categories;
    for (const std::uint32_t code : std::span(lists[split.bin].codes, lists[split.bin].count)) {
      if (code >= first_code) categories.push_back(code - first_code);
    }
    std::ranges::sort(categories);
    return categories;
  };
}

Tree assemble_tree(std::span<const GrownNode> grown, const Cuts& cuts, std::uint32_t output,
                   const CategoriesOf& categories_of) {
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
                          .tagged_index = node.feature | (node.missing_left ? Node::kMissingLeft : 0) |
                                          (node.categorical ? Node::kCategorical : 0),
                          .value = node.categorical ? static_cast<float>(tree.category_sets.size())
                                                    : cuts[node.feature].thresholds[node.bin]});
    if (node.categorical) tree.category_sets.push_back(categories_of(node));
    order.insert(order.end(), {node.left, node.left + 1});
  }
  return tree;
}

}  // namespace tussock
