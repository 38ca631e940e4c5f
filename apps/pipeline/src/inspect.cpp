#include "tussock/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fail.h"
#include "tussock/explain.h"
#include "tussock/recipe.h"

namespace tussock {
namespace {

constexpr std::size_t kMostListed = 15;

std::string list_inputs(const Schema& schema) {
  std::vector<std::string> names;
  for (const Feature& feature :
       std::span(schema.features).first(std::min(kMostListed, schema.features.size()))) {
    names.push_back(feature.categories.empty()
                        ? feature.name
                        : fmt::format("{} ({} categories)", feature.name, feature.categories.size()));
  }
  if (names.size() < schema.features.size()) names.emplace_back("...");
  return fmt::format("{} features: {}\n", schema.features.size(), fmt::join(names, ", "));
}

/// The link decides, since an imported model names no learner, and "auto" was settled by the labels.
std::string describe_learner(const Ensemble& ensemble) {
  if (ensemble.link == Link::average) return "Learner: forest\n";
  std::string_view objective = ensemble.parameter("objective");
  if (objective == "auto") {
    objective = ensemble.link == Link::logistic  ? "binary:logistic"
                : ensemble.link == Link::softmax ? "multi:softprob"
                                                 : "reg:squarederror";
  }
  return objective.empty() ? "Learner: boost\n" : fmt::format("Learner: boost, objective {}\n", objective);
}

std::string describe_ensemble(const Model& model, std::size_t position) {
  const Ensemble& ensemble = model.ensembles()[position];
  std::string text = fmt::format("\nEnsemble {}: {} trees, {} nodes. Shares of the gain:\n", ensemble.name,
                                 ensemble.trees.size(), count_nodes(ensemble));
  const std::vector<double> shares = feature_importances(model, position);
  std::vector<std::size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return shares[at]; });
  for (const std::size_t at : std::span(order).first(std::min(kMostListed, order.size()))) {
    if (shares[at] > 0) text += fmt::format("  {:.4f}  {}\n", shares[at], model.schema().features[at].name);
  }
  return text;
}

/// One tree, and the words for its nodes.
class TreeView {
 public:
  TreeView(const Model& model, std::size_t number) : schema_(model.schema()) {
    std::size_t before = 0;
    for (const Ensemble& ensemble : model.ensembles()) {
      if (number - before < ensemble.trees.size()) {
        ensemble_ = &ensemble;
        tree_ = &ensemble.trees[number - before];
        return;
      }
      before += ensemble.trees.size();
    }
    fail_usage("there is no tree {}; the model's {} trees are numbered from 0", number, before);
  }

  const std::vector<Node>& nodes() const { return tree_->nodes; }

  /// What sends a row left, or what a leaf adds.
  std::string words(const Node& node) const {
    if (node.is_leaf()) return leaf_words(node);
    const Feature& feature = schema_.features[node.index()];
    const char* missing = node.missing_left() ? " or missing" : "";
    if (!node.is_categorical()) return fmt::format("{} < {}{}", feature.name, node.value, missing);
    std::vector<std::string> names;
    for (const std::uint32_t category : tree_->category_sets[static_cast<std::size_t>(node.value)]) {
      names.push_back(category < feature.categories.size() ? feature.categories[category]
                                                           : std::to_string(category));
    }
    return fmt::format("{} not in {{{}}}{}", feature.name, fmt::join(names, ", "), missing);
  }

 private:
  /// A single output of two classes is the second one's.
  std::string output_words(std::size_t output, float value) const {
    if (schema_.classes.empty()) return fmt::format("{}", value);
    return fmt::format("{}: {}", schema_.classes.at(output + schema_.classes.size() - ensemble_->outputs()),
                       value);
  }

  std::string leaf_words(const Node& leaf) const {
    if (tree_->leaf_vectors.empty()) return output_words(tree_->output, leaf.value);
    std::vector<std::string> parts;
    for (std::size_t output = 0; output < ensemble_->outputs(); ++output) {
      const float value = tree_->leaf_vectors[leaf.index() * ensemble_->outputs() + output];
      if (value != 0) parts.push_back(output_words(output, value));
    }
    return parts.empty() ? "0" : fmt::format("{}", fmt::join(parts, ", "));
  }

  const Schema& schema_;
  const Ensemble* ensemble_ = nullptr;
  const Tree* tree_ = nullptr;
};

/// Graphviz reads escapes after a backslash, and entities after an ampersand.
std::string graphviz_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace

std::size_t count_nodes(const Ensemble& ensemble) {
  std::size_t nodes = 0;
  for (const Tree& tree : ensemble.trees) nodes += tree.nodes.size();
  return nodes;
}

std::string text_summary(const Model& model) {
  const Schema& schema = model.schema();
  std::string text = schema.classes.empty() ? "Regression\n"
                                            : fmt::format("{} classes: {}\n", schema.classes.size(),
                                                          fmt::join(schema.classes, ", "));
  text += describe_learner(model.ensembles().front());
  text += list_inputs(schema);
  if (!model.recipe().empty()) {
    const FittedRecipe recipe = recipe_of(model);
    text += fmt::format("Recipe {}: windows {}\n", recipe.name, describe_windows(recipe));
    if (recipe.critical_speed) text += fmt::format("Critical speed: {:.4g}\n", *recipe.critical_speed);
  }
  text += fmt::format("Size: {} bytes in the compact form\n", model.serialize(ModelFormat::binary).size());
  for (std::size_t at = 0; at < model.ensembles().size(); ++at) text += describe_ensemble(model, at);
  return text;
}

std::string tree_text(const Model& model, std::size_t number) {
  // Keeps the text of a tree that is one long chain in proportion to its nodes.
  constexpr std::size_t kDeepestIndent = 100;
  const TreeView view(model, number);
  struct Visit {
    std::uint32_t node;
    std::size_t depth;
    const char* answer;
  };
  std::string text;
  for (std::vector<Visit> stack = {{0, 0, ""}}; !stack.empty();) {
    const auto [at, depth, answer] = stack.back();
    stack.pop_back();
    const Node& node = view.nodes()[at];
    text += fmt::format("{:{}}{}{}{}\n", "", 2 * std::min(depth, kDeepestIndent), answer, view.words(node),
                        node.is_leaf() ? "" : "?");
    if (!node.is_leaf())
      stack.insert(stack.end(), {{node.left + 1, depth + 1, "no: "}, {node.left, depth + 1, "yes: "}});
  }
  return text;
}

std::string tree_graphviz(const Model& model, std::size_t number) {
  const TreeView view(model, number);
  std::string text = "digraph tree {\n";
  for (std::size_t at = 0; at < view.nodes().size(); ++at) {
    const Node& node = view.nodes()[at];
    text += fmt::format("  {} [label=\"{}\"{}];\n", at, graphviz_text(view.words(node)),
                        node.is_leaf() ? "" : ", shape=box");
    if (!node.is_leaf())
      text += fmt::format("  {0} -> {1} [label=\"yes\"];\n  {0} -> {2} [label=\"no\"];\n", at, node.left,
                          node.left + 1);
  }
  return text + "}\n";
}

}  // namespace tussock
