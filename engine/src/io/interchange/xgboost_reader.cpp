// An imported model predicts what the XGBoost object that saved it did.
#include <algorithm>
#include <cmath>

#include "data/feature_names.h"
#include "fail.h"
#include "io/interchange/formats.h"
#include "io/interchange/xgboost_document.h"
#include "io/interchange/xgboost_objective.h"
#include "parse_text.h"

namespace tussock {
namespace {

using xgboost::Json;

constexpr std::int64_t kMostFeatures = 1 << 20;
constexpr std::int64_t kMostOutputs = 10'000;
constexpr std::int64_t kLastCategory = (1 << 24) - 1;

const Json::array_t& array_in(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

/// Parameters are strings, and all else is numbers.
std::int64_t whole_number(const Json& json, const char* name, std::int64_t lowest, std::int64_t highest) {
  std::int64_t value = json.is_number_integer() ? json.get<std::int64_t>() : lowest - 1;
  if (json.is_string() && !parse_number(json.get<std::string>(), value, -1e18, 1e18)) value = lowest - 1;
  if (value < lowest || value > highest) {
    fail_data("the XGBoost model is damaged: {} is not a whole number from {} to {}", name, lowest, highest);
  }
  return value;
}

std::int64_t setting(const Json& object, const char* key, std::int64_t highest) {
  return object.contains(key) ? whole_number(object.at(key), key, 0, highest) : 0;
}

std::int64_t element(const Json& object, const char* key, std::size_t at, std::int64_t lowest,
                     std::int64_t highest) {
  return whole_number(object.at(key).at(at), key, lowest, highest);
}

float real_number(const Json& json) {
  if (json == "-Infinity") return -INFINITY;
  return json == "NaN" || json == "Infinity" ? NAN : json.get<float>();
}

/// Gains and covers only inform, and some versions leave them out of trees with vector leaves.
float statistic(const Json& tree, const char* key, std::size_t node) {
  const float value =
      tree.contains(key) && node < tree.at(key).size() ? real_number(tree.at(key).at(node)) : 0;
  return std::isfinite(value) ? value : 0;
}

/// By node. The sets may not overlap, so a small file cannot become a large model.
std::map<std::size_t, std::vector<std::uint32_t>> read_category_sets(const Json& tree) {
  std::map<std::size_t, std::vector<std::uint32_t>> sets;
  if (!tree.contains("categories_nodes")) return sets;
  const auto total = std::ssize(array_in(tree, "categories"));
  std::int64_t next = 0;
  for (std::size_t at = 0; at < array_in(tree, "categories_nodes").size(); ++at) {
    std::vector<std::uint32_t>& set = sets[element(tree, "categories_nodes", at, 0, Node::kIndexMask)];
    next = element(tree, "categories_segments", at, next, total);
    for (auto left = element(tree, "categories_sizes", at, 0, total - next); left > 0; --left) {
      set.push_back(element(tree, "categories", next++, 0, kLastCategory));
    }
    std::ranges::sort(set);
  }
  return sets;
}

/// Renumbers the nodes breadth-first, which also drops those that pruning left behind.
Tree read_tree(const Json& json, std::size_t outputs, float weight) {
  const std::int64_t last = std::ssize(array_in(json, "left_children")) - 1;
  whole_number(json.at("tree_param").at("num_nodes"), "num_nodes", last + 1, last + 1);
  const auto width = setting(json.at("tree_param"), "size_leaf_vector", kMostOutputs);
  // Earlier versions keep a vector for every node; later ones only for leaves, which name their rows.
  const bool names_rows = json.contains("leaf_weights");
  Tree tree;
  if (width > 1) {
    if (std::cmp_not_equal(width, outputs))
      fail_data("the XGBoost model is damaged: size_leaf_vector is wrong");
    for (const Json& value : array_in(json, names_rows ? "leaf_weights" : "base_weights")) {
      tree.leaf_vectors.push_back(real_number(value) * weight);
    }
  }
  auto sets = read_category_sets(json);
  std::vector<std::size_t> order = {0};
  for (std::size_t at = 0; at < order.size(); ++at) {
    if (std::ssize(order) > last + 1)
      fail_data("the XGBoost model is damaged: a tree has a cycle or no root");
    const std::size_t id = order[at];
    const std::int64_t left = element(json, "left_children", id, -1, last);
    Node& node = tree.nodes.emplace_back();
    tree.gains.push_back(left < 0 ? 0 : statistic(json, "loss_changes", id));
    tree.covers.push_back(statistic(json, "sum_hessian", id));
    if (left < 0 && width > 1) {
      const std::int64_t last_row = std::ssize(tree.leaf_vectors) / width - 1;
      node.tagged_index =
          whole_number(names_rows ? json.at("right_children").at(id) : Json(id), "a leaf's row", 0, last_row);
      continue;
    }
    node.value = real_number(json.at("split_conditions").at(id));
    if (left < 0) {
      node.value *= weight;
      continue;
    }
    const Json& default_left = json.at("default_left").at(id);
    node.left = order.size();
    node.tagged_index = element(json, "split_indices", id, 0, kMostFeatures - 1) |
                        (default_left == true || default_left == 1 ? Node::kMissingLeft : 0);
    order.push_back(left);
    order.push_back(element(json, "right_children", id, 0, last));
    if (json.contains("split_type") && element(json, "split_type", id, 0, 1) == 1) {
      auto set = sets.extract(id);
      if (set.empty()) fail_data("the XGBoost model is damaged: a categorical split has no categories");
      node.tagged_index |= Node::kCategorical;
      node.value = static_cast<float>(tree.category_sets.size());
      tree.category_sets.push_back(std::move(set.mapped()));
    }
  }
  return tree;
}

/// Names are whole numbers, or ranges of one array of bytes.
std::vector<std::string> read_category_names(const Json& column) {
  std::vector<std::string> names;
  const Json::array_t& values = array_in(column, "values");
  if (!column.contains("offsets")) {
    for (const Json& value : values) {
      if (!value.is_number_integer()) fail_data("XGBoost categories that are fractions are not supported");
      names.push_back(value.dump());
    }
    return names;
  }
  std::int64_t next = 0;
  for (std::size_t at = 1; at < array_in(column, "offsets").size(); ++at) {
    std::string& name = names.emplace_back();
    for (const auto end = element(column, "offsets", at, next, std::ssize(values)); next < end; ++next) {
      name += static_cast<char>(element(column, "values", next, -128, 255));
    }
  }
  return names;
}

std::vector<Feature> read_features(const Json& learner, const Json& model) {
  std::vector<Feature> features(
      whole_number(learner.at("learner_model_param").at("num_feature"), "num_feature", 1, kMostFeatures));
  const bool named = learner.contains("feature_names") && !learner.at("feature_names").empty();
  const bool has_categories = model.contains("cats") && !model.at("cats").at("enc").empty();
  for (std::size_t at = 0; at < features.size(); ++at) {
    features[at].name =
        named ? learner.at("feature_names").at(at).get<std::string>() : default_feature_name(at);
    if (has_categories) features[at].categories = read_category_names(model.at("cats").at("enc").at(at));
  }
  return features;
}

std::vector<std::string> read_classes(const Json& attributes, Link link, std::size_t outputs) {
  std::vector<std::string> classes(link == Link::softmax ? outputs : link == Link::logistic ? 2 : 0);
  for (std::size_t k = 0; k < classes.size(); ++k) {
    classes[k] = attributes.value(fmt::format("{}{}", kClassAttribute, k), std::to_string(k));
  }
  return classes;
}

/// One number, or a list of them inside a string.
std::vector<float> read_base_scores(const Json& parameters, Link link, std::size_t outputs) {
  const Json list = xgboost::parse_document(parameters.at("base_score").get<std::string>());
  std::vector<float> scores(outputs);
  for (std::size_t k = 0; k < outputs; ++k) {
    const Json& score = list.is_array() ? list.at(list.size() == 1 ? 0 : k) : list;
    scores[k] = xgboost::margin_of(real_number(score), link);
  }
  return scores;
}

/// Prediction needs none of this, but training on from the model does.
ParameterList read_objective(const Json& objective) {
  const std::string name = objective.at("name");
  ParameterList parameters = {{"objective", name}};
  for (const auto& [owner, group, key] : xgboost::kLossSettings) {
    if (name != owner || !objective.contains(group)) continue;
    if (double value = 0; xgboost::parse_setting(objective.at(group).value(key, ""), value)) {
      parameters.emplace_back(key, fmt::format("{}", static_cast<float>(value)));
    }
  }
  return parameters;
}

/// After early stopping XGBoost's scikit-learn classes use the best rounds only, and a Booster uses them all.
std::size_t trees_in_use(const Json& attributes, const Json& model, std::size_t outputs) {
  const auto trees = std::ssize(array_in(model, "trees"));
  if (!attributes.contains("scikit_learn") || !attributes.contains("best_iteration")) return trees;
  const std::size_t rounds = setting(attributes, "best_iteration", INT32_MAX) + 1;
  if (model.contains("iteration_indptr")) return element(model, "iteration_indptr", rounds, 0, trees);
  const auto parallel =
      std::max<std::size_t>(setting(model.at("gbtree_model_param"), "num_parallel_tree", trees), 1);
  return std::min<std::size_t>(rounds * outputs * parallel, trees);
}

StoredModel read_learner(const Json& learner) {
  const Json& booster = learner.at("gradient_booster");
  const std::string kind = booster.at("name");
  if (kind != "gbtree" && kind != "dart") fail_data("XGBoost's booster {:.40} is not supported", kind);
  const Json& model = (kind == "dart" ? booster.at("gbtree") : booster).at("model");
  const Json& dropout = kind == "dart" ? booster : model;
  const Json& parameters = learner.at("learner_model_param");
  const Json& attributes = learner.at("attributes");
  const std::size_t outputs = std::max({setting(parameters, "num_class", kMostOutputs),
                                        setting(parameters, "num_target", kMostOutputs), std::int64_t{1}});

  Ensemble ensemble{.link = xgboost::link_of(learner.at("objective").at("name"), outputs),
                    .parameters = read_objective(learner.at("objective"))};
  ensemble.base_scores = read_base_scores(parameters, ensemble.link, outputs);
  const Json& layout = model.at("gbtree_model_param");
  if (layout.contains("num_parallel_tree")) {
    ensemble.parameters.emplace_back("num_parallel_tree",
                                     std::to_string(setting(layout, "num_parallel_tree", INT32_MAX)));
  }
  const auto stored = std::ssize(array_in(model, "trees"));
  whole_number(model.at("gbtree_model_param").at("num_trees"), "num_trees", stored, stored);
  for (std::size_t at = 0, used = trees_in_use(attributes, model, outputs); at < used; ++at) {
    const bool weighted = dropout.contains("weight_drop") && !dropout.at("weight_drop").empty();
    const float weight = weighted ? real_number(dropout.at("weight_drop").at(at)) : 1;
    ensemble.trees.push_back(read_tree(model.at("trees").at(at), outputs, weight));
    ensemble.trees.back().output = element(model, "tree_info", at, 0, kMostOutputs);
  }
  StoredModel result{
      {read_features(learner, model), "", read_classes(attributes, ensemble.link, outputs), Absent::missing},
      {},
      ""};
  result.ensembles.push_back(std::move(ensemble));
  return result;
}

}  // namespace

bool is_xgboost_model(std::string_view bytes) {
  if (xgboost::is_ubjson(bytes) || bytes.starts_with("binf")) return true;
  if (bytes.starts_with('\x89')) return false;
  // In our own text only a user's name could match, and that is never a key.
  constexpr std::string_view kKey = "\"gradient_booster\"";
  for (std::size_t at = bytes.find(kKey); at != std::string::npos; at = bytes.find(kKey, at)) {
    at = bytes.find_first_not_of(" \t\r\n", at + kKey.size());
    if (at != std::string::npos && bytes[at] == ':') return true;
  }
  return false;
}

StoredModel read_xgboost_model(std::string_view bytes) try {
  if (bytes.starts_with("binf")) {
    fail_data("XGBoost's old binary format is not supported; save the model as .json or .ubj");
  }
  return read_learner(xgboost::parse_document(bytes).at("learner"));
} catch (const Json::exception& error) {
  fail_data("the XGBoost model is damaged or cut off ({:.200})", error.what());
}

}  // namespace tussock
