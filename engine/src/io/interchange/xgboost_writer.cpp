// Written as text directly: a document of a large forest would take many times the model's memory, and
// XGBoost's parser differs from JSON in its numbers and escapes.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "data/feature_names.h"
#include "fail.h"
#include "io/interchange/formats.h"
#include "io/interchange/xgboost_objective.h"
#include "parse_text.h"

namespace tussock {
namespace {

constexpr int kNoParent = INT32_MAX;
constexpr int kInt64Categories = 15;

/// An array of floats may hold nothing that looks like an integer.
std::string token(float value) {
  if (value == -INFINITY) return "-Infinity";
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value, std::chars_format::scientific).ptr};
}

std::string list(const std::vector<float>& values) {
  std::string text = "[";
  for (const float value : values) text.append(text.size() > 1 ? "," : "").append(token(value));
  return text + ']';
}

template <class T>
std::string list(const std::vector<T>& values) {
  return fmt::format("[{}]", fmt::join(values, ","));
}

std::string quoted(const std::string& name) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t";
  std::string text = "\"";
  for (const char letter : name) {
    if (const std::size_t at = kEscaped.find(letter); at != std::string::npos) {
      text += {'\\', "\"\\nrt"[at]};
    } else if (static_cast<unsigned char>(letter) < ' ') {
      fail_usage("XGBoost cannot read the control character that follows {}\" in a name", text);
    } else {
      text += letter;
    }
  }
  return text + '"';
}

/// Turns our leaves into XGBoost's, which are only ever summed.
struct LeafRule {
  std::vector<float> offsets;  ///< By output.
  float divisor;

  float operator()(float leaf, std::size_t output) const { return (offsets[output] + leaf) / divisor; }
};

std::string write_category_sets(const Tree& tree) {
  std::vector<std::size_t> members, nodes, segments, sizes;
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    if (!tree.nodes[at].is_categorical()) continue;
    const std::vector<std::uint32_t>& set =
        tree.category_sets[static_cast<std::size_t>(tree.nodes[at].value)];
    if (set.empty() || set.back() >= 1 << 24) {
      fail_usage("XGBoost cannot hold a split on no category, or on a code from 2^24 up");
    }
    nodes.push_back(at);
    segments.push_back(members.size());
    sizes.push_back(set.size());
    members.insert(members.end(), set.begin(), set.end());
  }
  return fmt::format(
      R"("categories":{},"categories_nodes":{},"categories_segments":{},"categories_sizes":{})",
      list(members), list(nodes), list(segments), list(sizes));
}

std::string write_tree(const Tree& tree, std::size_t id, std::size_t features, const LeafRule& leaf_rule) {
  const std::size_t size = tree.nodes.size();
  const std::size_t width = tree.leaf_vectors.empty() ? 1 : leaf_rule.offsets.size();
  std::vector<int> left(size, -1), right(size, -1), parents(size, width > 1 ? -1 : kNoParent);
  std::vector<int> indices(size), default_left(size), types(size);
  std::vector<float> conditions(size), gains(size), weights(size * width), leaves;
  for (std::size_t at = 0; at < size; ++at) {
    const Node& node = tree.nodes[at];
    gains[at] = static_cast<float>(std::min<double>(tree.gains[at], std::numeric_limits<float>::max()));
    if (!node.is_leaf()) {
      left[at] = static_cast<int>(node.left);
      right[at] = left[at] + 1;
      parents[node.left] = parents[node.left + 1] = static_cast<int>(at);
      indices[at] = static_cast<int>(node.index());
      default_left[at] = node.missing_left() ? 1 : 0;
      types[at] = node.is_categorical() ? 1 : 0;
      conditions[at] = node.value;
    } else if (width == 1) {
      const float value = tree.leaf_vectors.empty() ? node.value : tree.leaf_vectors[node.index()];
      conditions[at] = weights[at] = leaf_rule(value, tree.output);
    } else {
      right[at] = static_cast<int>(leaves.size() / width);
      for (std::size_t k = 0; k < width; ++k) {
        weights[at * width + k] =
            leaves.emplace_back(leaf_rule(tree.leaf_vectors[node.index() * width + k], k));
      }
    }
  }
  return fmt::format(
      R"({{"id":{},"tree_param":{{"num_deleted":"0","num_feature":"{}","num_nodes":"{}","size_leaf_vector":"{}"}},)"
      R"("left_children":{},"right_children":{},"parents":{},"split_indices":{},"split_conditions":{},)"
      R"("split_type":{},"default_left":{},"base_weights":{},"loss_changes":{},"sum_hessian":{},{}{}}})",
      id, features, size, width, list(left), list(right), list(parents), list(indices), list(conditions),
      list(types), list(default_left), list(weights), list(gains), list(tree.covers),
      write_category_sets(tree), width > 1 ? ",\"leaf_weights\":" + list(leaves) : "");
}

/// Base margins replace XGBoost's base score, so ours belongs there. Before 3.1 it takes one for all outputs.
float shared_base_score(const Ensemble& ensemble) {
  const bool fits = ensemble.outputs() == 1 && ensemble.link != Link::average;
  return xgboost::base_score_of(fits ? ensemble.base_scores.front() : 0, ensemble.link);
}

/// What `base_score` lacks of each output's own, if only by rounding, goes into that output's first tree.
std::string write_trees(const Ensemble& ensemble, std::size_t features, float base_score) {
  const bool averaged = ensemble.link == Link::average;
  LeafRule leaf_rule{ensemble.base_scores, averaged ? static_cast<float>(ensemble.trees.size()) : 1};
  for (float& offset : leaf_rule.offsets) offset -= xgboost::margin_of(base_score, ensemble.link);
  std::vector<std::string> trees;
  std::vector<std::size_t> outputs;
  std::vector<std::size_t> round_ends = {0};
  for (const Tree& tree : ensemble.trees) {
    const bool vectors = !tree.leaf_vectors.empty();
    if (vectors == ensemble.trees.front().leaf_vectors.empty()) {
      fail_usage("XGBoost cannot hold trees with scalar leaves beside trees with vector leaves");
    }
    trees.push_back(write_tree(tree, trees.size(), features, leaf_rule));
    outputs.push_back(vectors ? 0 : tree.output);
    std::fill_n(&leaf_rule.offsets[outputs.back()], vectors ? ensemble.outputs() : 1, 0);
    const bool ends_round = !averaged && (vectors || trees.size() % ensemble.outputs() == 0);
    if (ends_round || trees.size() == ensemble.trees.size()) round_ends.push_back(trees.size());
  }
  if (std::ranges::any_of(leaf_rule.offsets, [](float offset) { return offset != 0; })) {
    fail_usage("an output has a base score but no tree, which the export to XGBoost cannot hold");
  }
  return fmt::format(R"("gbtree_model_param":{{"num_parallel_tree":"{}","num_trees":"{}"}},)"
                     R"("iteration_indptr":{},"tree_info":{},"trees":{})",
                     averaged ? trees.size() : 1, trees.size(), list(round_ends), list(outputs), list(trees));
}

template <class T>
void append_sorted_positions(const std::vector<T>& keys, std::vector<std::size_t>& positions) {
  const auto first = positions.insert(positions.end(), keys.size(), 0);
  std::iota(first, positions.end(), 0);
  std::sort(first, positions.end(),
            [&](std::size_t one, std::size_t other) { return keys[one] < keys[other]; });
}

/// XGBoost finds a frame's categories by binary search, among numbers or strings of signed bytes.
std::string write_category_names(const Feature& feature, std::vector<std::size_t>& sorted_positions) {
  std::vector<std::int64_t> numbers;
  std::vector<std::vector<int>> strings;
  std::vector<int> bytes;
  std::vector<std::size_t> offsets(feature.categories.empty() ? 0 : 1);
  for (const std::string& name : feature.categories) {
    std::int64_t number = 0;
    if (parse_number(name, number, -1e19, 1e19) && std::to_string(number) == name) numbers.push_back(number);
    const auto* first = reinterpret_cast<const signed char*>(name.data());
    strings.emplace_back(first, first + name.size());
    bytes.insert(bytes.end(), first, first + name.size());
    offsets.push_back(bytes.size());
  }
  if (!numbers.empty() && numbers.size() == strings.size()) {
    append_sorted_positions(numbers, sorted_positions);
    return fmt::format(R"({{"type":{},"values":{}}})", kInt64Categories, list(numbers));
  }
  append_sorted_positions(strings, sorted_positions);
  return fmt::format(R"({{"offsets":{},"values":{}}})", list(offsets), list(bytes));
}

std::string write_categories(const Schema& schema) {
  std::vector<std::string> columns;
  std::vector<std::size_t> segments = {0};
  std::vector<std::size_t> sorted_positions;
  for (const Feature& feature : schema.features) {
    columns.push_back(write_category_names(feature, sorted_positions));
    segments.push_back(sorted_positions.size());
  }
  if (sorted_positions.empty()) return "";
  return fmt::format(R"("cats":{{"enc":{},"feature_segments":{},"sorted_idx":{}}},)", list(columns),
                     list(segments), list(sorted_positions));
}

std::string write_features(const Schema& schema, const Ensemble& ensemble) {
  std::vector<std::string> names, types;
  for (const Feature& feature : schema.features) {
    names.push_back(quoted(feature.name));
    types.push_back(quoted(feature.categories.empty() ? "float" : "c"));
  }
  for (const Tree& tree : ensemble.trees) {
    for (const Node& node : tree.nodes) {
      if (node.is_categorical()) types[node.index()] = quoted("c");
    }
  }
  // XGBoost refuses a bare array if the model has names.
  if (has_default_names(schema)) names.clear();
  return fmt::format(R"("feature_names":{},"feature_types":{})", list(names), list(types));
}

/// XGBoost's scikit-learn classes refuse a file of another type than their own.
std::string_view estimator_type(const Ensemble& ensemble) {
  if (ensemble.link == Link::softmax || ensemble.link == Link::logistic) return "classifier";
  return ensemble.parameter("objective").starts_with("rank:") ? "ranker" : "regressor";
}

std::string write_attributes(const Schema& schema, const Ensemble& ensemble) {
  std::string attributes =
      "\"scikit_learn\":" + quoted(fmt::format(R"({{"_estimator_type": "{}"}})", estimator_type(ensemble)));
  for (std::size_t k = 0; k < schema.classes.size(); ++k) {
    attributes += fmt::format(R"(,"{}{}":{})", kClassAttribute, k, quoted(schema.classes[k]));
  }
  return attributes;
}

void note_differences(const Schema& schema, Link link, const NoteSink& notes) {
  if (link == Link::average && !schema.classes.empty()) {
    notes(
        "XGBoost cannot average probabilities, so there this forest is a regressor with a target for each "
        "class");
  }
  for (std::size_t k = 0; k < schema.classes.size(); ++k) {
    if (schema.classes[k] == std::to_string(k)) continue;
    return notes(fmt::format("XGBoost numbers the classes from 0, in this order: {}",
                             fmt::join(schema.classes, ", ")));
  }
}

/// XGBoost takes an absent entry for a missing value, so missing values are sent wherever 0 goes.
Ensemble with_missing_as_zero(Ensemble ensemble, const Schema& schema, const NoteSink& notes) {
  if (schema.trained_on == Storage::sparse_with_missing) {
    fail_usage(
        "XGBoost cannot tell this model's absent entries from its missing values; train with absent set to "
        "missing");
  }
  if (notes)
    notes("the model was trained on sparse rows, so in XGBoost both absent and missing values count as 0");
  for (Tree& tree : ensemble.trees) {
    for (Node& node : tree.nodes) {
      if (node.is_leaf()) continue;
      const bool left =
          node.is_categorical()
              ? std::ranges::count(tree.category_sets[static_cast<std::size_t>(node.value)], 0U) == 0
              : 0 < node.value;
      node.tagged_index = (node.tagged_index & ~Node::kMissingLeft) | (left ? Node::kMissingLeft : 0);
    }
  }
  return ensemble;
}

}  // namespace

std::string write_xgboost_model(const Schema& schema, const Ensemble& ensemble, const NoteSink& notes) {
  if (schema.trained_on != Storage::dense && schema.absent == Absent::zero) {
    Schema as_read_there = schema;
    as_read_there.absent = Absent::missing;
    return write_xgboost_model(as_read_there, with_missing_as_zero(ensemble, schema, notes), notes);
  }
  if (notes) note_differences(schema, ensemble.link, notes);
  const bool softmax = ensemble.link == Link::softmax;
  const float base_score = shared_base_score(ensemble);
  return fmt::format(
      R"({{"learner":{{"attributes":{{{}}},{},"gradient_booster":{{"name":"gbtree","model":{{{}{}}}}},)"
      R"("learner_model_param":{{"base_score":"{}","boost_from_average":"0","num_class":"{}",)"
      R"("num_feature":"{}","num_target":"{}"}},"objective":{{{}}}}},"version":[3,4,0]}})",
      write_attributes(schema, ensemble), write_features(schema, ensemble), write_categories(schema),
      write_trees(ensemble, schema.features.size(), base_score), token(base_score),
      softmax ? ensemble.outputs() : 0, schema.features.size(), softmax ? 1 : ensemble.outputs(),
      xgboost::write_objective(ensemble));
}

}  // namespace tussock
