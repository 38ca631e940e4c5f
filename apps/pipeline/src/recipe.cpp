#include "tussock/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "fail.h"

namespace tussock {

std::string_view balance_name(Balance balance) {
  return std::array{"none", "smote", "weights"}.at(static_cast<std::size_t>(balance));
}

Balance parse_balance(std::string_view name) {
  for (const Balance balance : {Balance::none, Balance::smote, Balance::weights}) {
    if (name == balance_name(balance)) return balance;
  }
  fail_usage("--balance must be smote, weights or none, not \"{}\"", name);
}

std::span<const Recipe> recipes() {
  static const std::vector<Recipe> all = {
      // Many small, random trees carry over to new recordings better than a few sharp ones.
      {.name = "terrain",
       .make_extractor = make_terrain_extractor,
       .window = 2,
       .hop = 0.33,
       .balance = Balance::weights,
       .parameters = {{"n_estimators", "300"},
                      {"learning_rate", "0.15"},
                      {"max_leaves", "5"},
                      {"grow_policy", "lossguide"},
                      {"max_bin", "63"},
                      {"colsample_bytree", "0.25"},
                      {"min_child_weight", "0.001"},
                      {"splitter", "random"}}},
      // This method's 100 rounds of depth 6 at rate 0.1 are the engine's defaults.
      {.name = "statistics",
       .make_extractor = make_statistics_extractor,
       .window = 1.7,
       .hop = 0.33,
       .balance = Balance::smote},
      {.name = "adaptive",
       .make_extractor = make_adaptive_extractor,
       .window = 1.5,
       .hop = 0.33,
       .parameters = {{"learner", "forest"}, {"max_features", "log2"}, {"voting", "hard"}},
       .partial_features = kTimeFeatures},
  };
  return all;
}

const Recipe& find_recipe(std::string_view name) {
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes()) {
    if (name.empty() || recipe.name == name) return recipe;
    names.push_back(recipe.name);
  }
  fail_usage("unknown recipe \"{}\"; this version has {}", name, fmt::join(names, ", "));
}

std::string describe_windows(const FittedRecipe& recipe) {
  constexpr std::array kRoleWords = {"", " (vertical)", " (speed)", " (current)"};
  const WindowLayout& layout = recipe.layout;
  if (recipe.series)
    return fmt::format("of {} samples in {} channels", layout.samples(layout.lead()), layout.channels.size());
  std::string text = fmt::format("of {} s, {} s apart, of ", layout.window, layout.hop);
  for (std::size_t at = 0; at < layout.channels.size(); ++at) {
    const auto& [name, rate, role] = layout.channels[at];
    const bool is_last = at + 1 == layout.channels.size();
    text += name + kRoleWords[static_cast<std::size_t>(role)];
    if (is_last || layout.channels[at + 1].rate != rate) text += fmt::format(" at {} Hz", rate);
    if (!is_last) text += ", ";
  }
  return text;
}

FittedRecipe recipe_of(const Model& model) {
  FittedRecipe recipe = read_recipe(model.recipe());
  const std::vector<std::string> names = find_recipe(recipe.name).make_extractor(recipe.layout)->names();
  if (!std::ranges::equal(names, model.schema().features, {}, {}, &Feature::name)) {
    fail_data("the model's recipe does not yield the features that its trees use");
  }
  if (recipe.critical_speed &&
      (model.ensembles().size() < 2 || find_recipe(recipe.name).partial_features == 0)) {
    fail_data("the model has a critical speed, but no second ensemble to switch to");
  }
  return recipe;
}

}  // namespace tussock
