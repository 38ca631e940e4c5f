#include "model/validate.h"

#include <algorithm>
#include <cmath>

#include "fail.h"

namespace tussock {
namespace {

/// The predictor addresses a tree's nodes by 32-bit byte offsets.
constexpr std::size_t kMostNodes = std::size_t{1} << 28;

bool all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

bool link_fits(Link link, std::size_t outputs, std::size_t classes) {
  switch (link) {
    case Link::identity:
    case Link::exponential:
      return classes == 0 && outputs >= 1;
    case Link::logistic:
      return classes == 2 && outputs == 1;
    case Link::softmax:
      return classes >= 2 && outputs == classes;
    case Link::average:
      return outputs == std::max<std::size_t>(classes, 1);
  }
  return false;
}

/// These return what is wrong, or null.
const char* fault_in_split(const Node& node, const Tree& tree, std::size_t features) {
  if (node.index() >= features) return "a split uses a feature that does not exist";
  if (std::isnan(node.value) || node.value == INFINITY) return "a threshold is not a number";
  const bool names_a_set = node.value >= 0 && node.value < static_cast<float>(tree.category_sets.size());
  return node.is_categorical() && !names_a_set ? "a split uses a category set that does not exist" : nullptr;
}

const char* fault_in_nodes(const Tree& tree, std::size_t outputs, std::size_t features) {
  const std::size_t leaf_rows = std::max<std::size_t>(tree.leaf_vectors.size() / outputs, 1);
  // Breadth-first order fixes every child's position, which rules out cycles and shared children.
  std::size_t reached = 1;
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    const Node& node = tree.nodes[at];
    if (at >= reached) return "a node has no parent";
    if (node.is_leaf()) {
      if (!std::isfinite(node.value)) return "a leaf is not finite";
      if (node.tagged_index >= leaf_rows) return "a leaf uses a vector that does not exist";
      continue;
    }
    if (node.left != reached) return "its nodes are not in breadth-first order";
    if (const char* fault = fault_in_split(node, tree, features)) return fault;
    reached += 2;
  }
  return reached == tree.nodes.size() ? nullptr : "a node is missing";
}

const char* fault_in_tree(const Tree& tree, std::size_t outputs, std::size_t features) {
  if (tree.nodes.size() >= kMostNodes) return "it has 2^28 nodes or more";
  if (tree.output >= outputs) return "its output does not exist";
  if (tree.gains.size() != tree.nodes.size() || tree.covers.size() != tree.nodes.size()) {
    return "its arrays differ in length";
  }
  if (tree.leaf_vectors.size() % outputs != 0 || !all_finite(tree.leaf_vectors)) {
    return "its leaf vectors are cut off or not finite";
  }
  if (!std::ranges::all_of(tree.category_sets, std::ranges::is_sorted)) return "a category set is not sorted";
  return fault_in_nodes(tree, outputs, features);
}

}  // namespace

void validate_ensemble(const Ensemble& ensemble, const Schema& schema) {
  if (!link_fits(ensemble.link, ensemble.outputs(), schema.classes.size())) {
    fail_data("ensemble \"{}\" has {} outputs, which does not fit its link and {} classes", ensemble.name,
              ensemble.outputs(), schema.classes.size());
  }
  if (!all_finite(ensemble.base_scores)) fail_data("a base score of \"{}\" is not finite", ensemble.name);
  if (ensemble.link == Link::average && ensemble.trees.empty()) {
    fail_data("ensemble \"{}\" has no trees to average", ensemble.name);
  }
  for (std::size_t at = 0; at < ensemble.trees.size(); ++at) {
    if (const char* fault = fault_in_tree(ensemble.trees[at], ensemble.outputs(), schema.features.size())) {
      fail_data("tree {} of ensemble \"{}\" is not valid: {}", at, ensemble.name, fault);
    }
  }
}

}  // namespace tussock
