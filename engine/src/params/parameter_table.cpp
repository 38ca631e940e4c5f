// Every training parameter is declared here once: name, aliases, range and help. Its default is the
// initialiser in Params.
#include <algorithm>
#include <numeric>

#include "params/fields.h"

namespace tussock {
namespace {

constexpr double kUnbounded = std::numeric_limits<float>::max();

struct Parameter {
  std::string name;
  std::vector<std::string> aliases;
  Field field;
  std::string help;
  bool shapes_model = true;
};

std::vector<Parameter> declare_parameters() {
  const auto fraction = [](double Params::* member) { return number(member, 0, 1, Lowest::excluded); };
  const auto amount = [](double Params::* member) { return number(member, 0, kUnbounded); };
  // clang-format off
  return {
      {"objective", {},
       choice(&Params::objective, {{"auto", Objective::automatic},
                                   {"reg:squarederror", Objective::squared_error},
                                   {"binary:logistic", Objective::logistic},
                                   {"multi:softprob", Objective::softmax}},
                                  {{"squared_error", Objective::squared_error},
                                   {"reg:linear", Objective::squared_error},
                                   {"regression", Objective::squared_error},
                                   {"logistic", Objective::logistic},
                                   {"multi:softmax", Objective::softmax},
                                   {"softmax", Objective::softmax}}),
       "The loss to minimise; auto chooses from the labels"},
      {"n_estimators", {"num_boost_round", "num_round"}, number(&Params::n_estimators, 1, 1e6),
       "Boosting rounds"},
      {"learning_rate", {"eta"}, number(&Params::learning_rate, 0, kUnbounded, Lowest::excluded),
       "The factor on each tree's leaves"},
      {"max_depth", {}, number(&Params::max_depth, 0, 1e6), "Most splits from root to leaf; 0 is no limit"},
      {"max_leaves", {"max_leaf_nodes"}, number(&Params::max_leaves, 0, 1e9),
       "Most leaves in a tree; 0 is no limit"},
      {"grow_policy", {},
       choice(&Params::grow_policy, {{"depthwise", GrowPolicy::depthwise}, {"lossguide", GrowPolicy::leafwise}},
                                    {{"leafwise", GrowPolicy::leafwise}}),
       "Which leaf splits next under max_leaves: the shallowest, or the one that gains most"},
      {"max_bin", {"max_bins"}, number(&Params::max_bin, 2, 65536), "Most bins for a feature"},
      {"reg_lambda", {"lambda", "l2_regularization"}, amount(&Params::reg_lambda), "L2 penalty on leaf values"},
      {"reg_alpha", {"alpha"}, amount(&Params::reg_alpha), "L1 penalty on leaf values"},
      {"gamma", {"min_split_loss"}, amount(&Params::gamma), "Least gain for a split, on XGBoost's scale"},
      {"min_child_weight", {}, amount(&Params::min_child_weight), "Least sum of hessians in a leaf"},
      {"min_samples_leaf", {"min_child_samples", "min_data_in_leaf"}, number(&Params::min_samples_leaf, 1, 1e9),
       "Fewest training rows in a leaf"},
      {"max_delta_step", {}, amount(&Params::max_delta_step),
       "Largest leaf value before the learning rate; 0 is no limit"},
      {"subsample", {}, fraction(&Params::subsample), "The chance that a tree sees each row"},
      {"colsample_bytree", {}, fraction(&Params::colsample_bytree), "The share of features that a tree sees"},
      {"colsample_bylevel", {}, fraction(&Params::colsample_bylevel),
       "The share of the tree's features that a level sees"},
      {"colsample_bynode", {}, fraction(&Params::colsample_bynode),
       "The share of the level's features that a node sees"},
      {"base_score", {}, optional_field(&Params::base_score, -1e38, 1e38),
       "The prediction before any tree; auto estimates it from the labels"},
      {"scale_pos_weight", {}, number(&Params::scale_pos_weight, 0, kUnbounded, Lowest::excluded),
       "The factor on the weights of the second of two classes"},
      {"class_weight", {}, text(&Params::class_weight, "balanced, or CLASS:WEIGHT,..."),
       "Factors on the weights of classes"},
      {"eval_metric", {},
       choice(&Params::eval_metric, {{"auto", Metric::automatic}, {"rmse", Metric::rmse}, {"mae", Metric::mae},
                                     {"logloss", Metric::log_loss}, {"error", Metric::error}},
                                    {{"mlogloss", Metric::log_loss}, {"merror", Metric::error}}),
       "What validation sets measure; auto is the objective's own loss"},
      {"early_stopping_rounds", {}, number(&Params::early_stopping_rounds, 0, 1e6),
       "Stop after this many rounds without improvement on the last validation set; 0 never stops"},
      {"seed", {"random_state"}, number(&Params::seed, 0, 9e18), "Decides every random draw"},
      {"threads", {"n_jobs", "nthread"}, number(&Params::threads, -1, 1024),
       "CPU threads; 0 or -1 uses all that the process may", false},
      {"device", {}, text(&Params::device, "cpu, cuda or cuda:N"), "Where to compute", false},
      {"tree_method", {}, already_true({"hist", "auto"}), "Accepted for XGBoost's sake", false},
      {"booster", {}, already_true({"gbtree"}), "Accepted for XGBoost's sake", false},
      {"enable_categorical", {}, already_true({"true", "1"}), "Accepted for XGBoost's sake", false},
  };
  // clang-format on
}

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> declared = declare_parameters();
  return declared;
}

void assign(const Parameter& parameter, Params& params, std::string_view value) {
  if (!parameter.field.parse(params, value)) {
    fail_usage("{} must be {}, not \"{}\"", parameter.name, parameter.field.accepted, value);
  }
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(costs[at], std::min({replaced, costs[at] + 1, costs[at - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::span<const ParameterInfo> parameter_table() {
  static const std::vector<ParameterInfo> table = [] {
    std::vector<ParameterInfo> rows;
    for (const Parameter& parameter : parameters()) {
      rows.push_back({parameter.name, parameter.aliases, parameter.field.accepted, parameter.field.print({}),
                      parameter.help});
    }
    return rows;
  }();
  return table;
}

void set_parameter(Params& params, std::string_view name, std::string_view value) {
  std::string key(name);
  std::ranges::replace(key, '-', '_');
  std::vector<std::string> known;
  for (const Parameter& parameter : parameters()) {
    if (parameter.name == key || std::ranges::count(parameter.aliases, key) > 0) {
      return assign(parameter, params, value);
    }
    known.push_back(parameter.name);
    known.insert(known.end(), parameter.aliases.begin(), parameter.aliases.end());
  }
  fail_usage("unknown parameter \"{}\"; did you mean {}?", name, nearest_word(key, known));
}

void check_parameters(const Params& params) {
  Params scratch;
  for (const Parameter& parameter : parameters()) assign(parameter, scratch, parameter.field.print(params));
}

ParameterList list_parameters(const Params& params) {
  ParameterList list;
  for (const Parameter& parameter : parameters()) {
    if (parameter.shapes_model) list.emplace_back(parameter.name, parameter.field.print(params));
  }
  return list;
}

std::string nearest_word(std::string_view word, std::span<const std::string> candidates) {
  if (candidates.empty()) return {};
  return *std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return edit_distance(word, candidate); });
}

}  // namespace tussock
