#include "search_space.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/random.h"

namespace tussock {
namespace {

using Ladder = SearchSpace::Ladder;

std::vector<Ladder> boosting_ladders(const Schema& schema) {
  std::vector<Ladder> ladders = {
      {"learning_rate", {"0.05", "0.07", "0.1", "0.15", "0.2", "0.3"}, "0.1"},
      {"max_depth", {"1", "2", "3", "4", "5", "6", "8", "10", "12", "16"}, "6"},
      {"max_leaves", {"4", "6", "8", "12", "16", "24", "32", "64", "128", "0"}, "0"},
      {"min_child_weight", {"0.001", "0.01", "0.1", "0.3", "1", "3", "10", "30", "100"}, "1"},
      {"reg_lambda", {"0.01", "0.1", "0.3", "1", "3", "10", "30", "100"}, "1"},
      {"subsample", {"0.5", "0.6", "0.7", "0.8", "0.9", "1"}, "1"},
      {"colsample_bytree", {"0.05", "0.1", "0.15", "0.25", "0.4", "0.55", "0.7", "0.85", "1"}, "1"},
      {"colsample_bynode", {"0.1", "0.2", "0.3", "0.45", "0.6", "0.8", "1"}, "1"},
      {"max_bin", {"31", "63", "256", "1024"}, "256"},
      {"splitter", {"best", "random"}, "best"}};
  if (std::ranges::any_of(schema.features,
                          [](const Feature& feature) { return !feature.categories.empty(); }))
    ladders.push_back({"max_cat_to_onehot", {"4", "16", "64"}, "4"});
  return ladders;
}

std::vector<Ladder> forest_ladders(const Schema& schema) {
  std::vector<Ladder> ladders = {
      {"max_features", {"log2", "sqrt", "0.2", "0.33", "0.5", "0.75", "all"}, "sqrt"},
      {"min_samples_leaf", {"1", "2", "3", "5", "10", "20"}, "1"},
      {"bootstrap", {"true", "false"}, "true"},
      {"splitter", {"best", "random"}, "best"}};
  if (!schema.classes.empty()) ladders.push_back({"criterion", {"gini", "entropy"}, "gini"});
  return ladders;
}

struct Start {
  Learner learner;
  std::map<std::string, std::string> unusual;
};

/// In the order in which they are worth trying when time is short.
std::vector<Start> common_starts() {
  const Learner boost = Learner::boost;
  return {{boost, {}},
          {boost,
           {{"max_depth", "10"},
            {"max_leaves", "32"},
            {"min_child_weight", "0.1"},
            {"subsample", "0.8"},
            {"colsample_bynode", "0.45"}}},
          {boost,
           {{"max_depth", "10"},
            {"min_child_weight", "0.1"},
            {"splitter", "random"},
            {"colsample_bynode", "0.6"}}},
          {boost,
           {{"max_depth", "4"},
            {"min_child_weight", "0.3"},
            {"subsample", "0.8"},
            {"colsample_bytree", "0.55"},
            {"max_bin", "1024"}}},
          {Learner::forest, {}},
          {boost,
           {{"max_leaves", "6"},
            {"learning_rate", "0.15"},
            {"min_child_weight", "0.001"},
            {"colsample_bytree", "0.25"},
            {"max_bin", "63"},
            {"splitter", "random"}}},
          {boost,
           {{"max_depth", "8"},
            {"min_child_weight", "10"},
            {"reg_lambda", "10"},
            {"subsample", "0.8"},
            {"colsample_bytree", "0.7"}}},
          {boost, {{"balance", "weights"}, {"colsample_bynode", "0.6"}}},
          {boost, {{"balance", "smote"}, {"subsample", "0.8"}}},
          {Learner::forest, {{"splitter", "random"}, {"bootstrap", "false"}, {"max_features", "0.5"}}},
          {boost,
           {{"max_depth", "2"},
            {"learning_rate", "0.2"},
            {"min_child_weight", "0.1"},
            {"colsample_bytree", "0.4"}}}};
}

/// Whether the given choices allow this learner, and its loss can be compared with the other's.
bool allows(const Examples& examples, const TrainingChoices& given, Learner learner) {
  Params params = with_parameters({}, given.parameters);
  const bool is_named =
      std::ranges::count(given.parameters, "learner", &ParameterList::value_type::first) > 0;
  if (is_named) return params.learner == learner;
  if (examples.recipe && find_recipe(examples.recipe->name).partial_features > 0)
    return learner == Learner::forest;
  if (learner == Learner::forest &&
      (params.objective > Objective::squared_error || examples.rows.dataset().targets() > 1 ||
       !examples.rows.base_margins.empty())) {
    return false;
  }
  params.learner = learner;
  try {
    check_parameters(params);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

SearchSpace::SearchSpace(const Examples& examples, const TrainingChoices& given)
    : given_(given), ladders_{boosting_ladders(examples.rows.schema), forest_ladders(examples.rows.schema)} {
  Ladder balance{"balance", {"weights", "none", "smote"}, "none"};
  if (examples.rows.sparse || !examples.rows.base_margins.empty()) balance.values.pop_back();
  const bool may_balance = !examples.rows.schema.classes.empty() && !given.balance && !given.smote &&
                           !is_given("class_weight") && !is_given("scale_pos_weight");
  for (std::vector<Ladder>& ladders : ladders_) {
    if (may_balance) ladders.push_back(balance);
    std::erase_if(ladders, [&](const Ladder& ladder) { return is_given(ladder.name); });
  }
  for (const Learner learner : {Learner::boost, Learner::forest}) {
    if (allows(examples, given, learner)) learners_.push_back(learner);
  }
}

bool SearchSpace::is_given(std::string_view name) const {
  return std::ranges::count(given_.parameters, name, &ParameterList::value_type::first) > 0;
}

std::vector<Candidate> SearchSpace::starts() const {
  std::vector<Candidate> starts(1);
  for (const auto& [learner, unusual] : common_starts()) {
    if (std::ranges::count(learners_, learner) == 0) continue;
    Candidate candidate{learner};
    for (const Ladder& ladder : ladders(learner)) {
      auto step =
          std::ranges::find(ladder.values, unusual.contains(ladder.name) ? unusual.at(ladder.name) : "");
      if (step == ladder.values.end()) step = std::ranges::find(ladder.values, ladder.usual);
      candidate.steps.push_back(static_cast<int>(step - ladder.values.begin()));
    }
    if (std::ranges::count(starts, candidate) == 0) starts.push_back(candidate);
  }
  return starts;
}

Candidate SearchSpace::neighbour(const Candidate& parent, std::uint64_t key) const {
  constexpr float kShareOfLongJumps = 0.25;
  std::uint32_t draws = 0;
  const auto chance = [&](float share) { return random_fraction(key, draws++) < share; };
  const float moved_share = chance(kShareOfLongJumps) ? 0.7F : 0.3F;
  Candidate child = parent;
  for (std::size_t at = 0; at < child.steps.size(); ++at) {
    const Ladder& ladder = ladders(child.learner)[at];
    const int top = static_cast<int>(ladder.values.size()) - 1;
    // A step on a short ladder changes much, so it is taken less often.
    if (!chance(top > 2 ? moved_share : moved_share / 3)) continue;
    const int direction = chance(0.5) ? 1 : -1;
    const int length = 1 + static_cast<int>(random_below(key, draws++, (top + 2) / 3));
    child.steps[at] = std::clamp(child.steps[at] + direction * length, 0, top);
  }
  return child;
}

ParameterList SearchSpace::settings(const Candidate& candidate) const {
  ParameterList settings;
  if (candidate.steps.empty()) return settings;
  if (!is_given("learner"))
    settings.emplace_back("learner", candidate.learner == Learner::boost ? "boost" : "forest");
  for (std::size_t at = 0; at < candidate.steps.size(); ++at) {
    const Ladder& ladder = ladders(candidate.learner)[at];
    const std::string& value = ladder.values[candidate.steps[at]];
    settings.emplace_back(ladder.name, value);
    if (ladder.name == "max_leaves" && !is_given("grow_policy"))
      settings.emplace_back("grow_policy", value == "0" ? "depthwise" : "lossguide");
  }
  return settings;
}

TrainingChoices SearchSpace::choices(const ParameterList& settings) const {
  TrainingChoices choices = given_;
  for (const auto& [name, value] : settings) {
    if (name == "balance") {
      choices.balance = parse_balance(value);
    } else {
      choices.parameters.emplace_back(name, value);
    }
  }
  return choices;
}

ParameterList SearchSpace::with_given(const ParameterList& settings) const {
  ParameterList all = settings;
  for (const auto& parameter : given_.parameters) {
    if (parameter.first != "threads" && parameter.first != "device" && parameter.first != "eval_metric")
      all.push_back(parameter);
  }
  if (given_.balance) all.emplace_back("balance", balance_name(*given_.balance));
  if (!given_.critical_speed.empty()) all.emplace_back("critical_speed", given_.critical_speed);
  if (const std::optional<SmoteOptions>& smote = given_.smote) {
    all.emplace_back("k_neighbors", fmt::to_string(smote->k_neighbors));
    all.emplace_back("ratio", fmt::to_string(smote->ratio));
    if (!smote->standardize) all.emplace_back("raw_distance", "true");
  }
  return all;
}

}  // namespace tussock
