#include "tussock/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "fail.h"

namespace tussock {

Balance parse_balance(std::string_view name) {
  if (name == "none") return Balance::none;
  if (name == "smote") return Balance::smote;
  if (name == "weights") return Balance::weights;
  fail_usage("--balance must be smote, weights or none, not \"{}\"", name);
}

std::span<const Recipe> recipes() {
  static const std::vector<Recipe> all = {
      // This method's 100 rounds of depth 6 at rate 0.1 are the engine's defaults.
      {.name = "statistics",
       .make_extractor = make_statistics_extractor,
       .window = 1.7,
       .hop = 0.33,
       .balance = Balance::smote},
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

FittedRecipe recipe_of(const Model& model) {
  FittedRecipe recipe = read_recipe(model.recipe());
  const std::vector<std::string> names = find_recipe(recipe.name).make_extractor(recipe.layout)->names();
  if (!std::ranges::equal(names, model.schema().features, {}, {}, &Feature::name)) {
    fail_data("the model's recipe does not yield the features that its trees use");
  }
  if (recipe.critical_speed && model.ensembles().size() < 2) {
    fail_data("the model has a critical speed, but no second ensemble to switch to");
  }
  return recipe;
}

}  // namespace tussock
