// A recipe is a way to classify signals: its features, and the training that suits them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tussock/extractor.h"
#include "tussock/model.h"
#include "tussock/params.h"

namespace tussock {

enum class Balance { none, smote, weights };

/// Throws a usage Error unless `name` is one of the enumerators.
Balance parse_balance(std::string_view name);
std::string_view balance_name(Balance balance);

struct Recipe {
  std::string name;
  ExtractorFactory make_extractor = nullptr;
  double window = 0;  ///< Seconds.
  double hop = 0;     ///< Seconds.
  Balance balance = Balance::none;
  ParameterList parameters = {};  ///< Those that differ from the defaults in Params.
  /// If above 0, a second model on this many of the first features answers at low speed, and only the
  /// vertical and speed channels are read.
  std::size_t partial_features = 0;
};

/// The first is the default for signals.
std::span<const Recipe> recipes();

/// An empty name gives the default. Throws a usage Error for an unknown one.
const Recipe& find_recipe(std::string_view name);

/// A recipe as it was applied to the training data: all that a model needs to turn signals into its features.
struct FittedRecipe {
  std::string name;
  WindowLayout layout = {};
  double assumed_rate = 0;  ///< The rate given for training data that had no clock; otherwise 0.
  bool series = false;      ///< The training data was series in long form.
  /// At or below this speed the model's second ensemble answers. Without it the first always does.
  std::optional<double> critical_speed = {};

  std::size_t ensemble_at(float speed) const {
    return critical_speed && speed <= static_cast<float>(*critical_speed) ? 1 : 0;
  }
};

/// Such as "of 1.7 s, 0.33 s apart, of ax, az at 100 Hz, vel (speed) at 10 Hz".
std::string describe_windows(const FittedRecipe& recipe);

/// The text for Model::with_recipe().
std::string write_recipe(const FittedRecipe& recipe);

/// Reads Model::recipe(). Throws a data Error if it is damaged or names a recipe that this version lacks.
FittedRecipe read_recipe(std::string_view json);

/// As read_recipe(), and also throws a data Error unless the recipe fits the model's features and ensembles.
FittedRecipe recipe_of(const Model& model);

}  // namespace tussock
