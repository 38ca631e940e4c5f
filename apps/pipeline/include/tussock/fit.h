// Balances classes and trains, as a recipe and the user's choices say.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "tussock/examples.h"
#include "tussock/smote.h"

namespace tussock {

/// What the user asked for. Each choice overrides the recipe's.
struct TrainingChoices {
  ParameterList parameters = {};
  std::optional<Balance> balance = {};
  std::optional<SmoteOptions> smote = {};  ///< Its seed and threads are taken from the parameters.
};

struct TrainingPlan {
  Params params = {};
  Balance balance = Balance::none;
  SmoteOptions smote = {};
  std::shared_ptr<const Backend> backend = {};
};

/// `recipe` is null for a table, which is not balanced unless asked. Opens the device. Throws a usage Error
/// for a bad choice, and for one that another would make pointless.
TrainingPlan make_plan(const Recipe* recipe, const TrainingChoices& choices);

/// The settings in a JSON object, as names and texts. A list gives its name several times.
ParameterList read_config(const std::filesystem::path& path);

struct FitOptions {
  std::vector<Dataset> validation = {};  ///< Never balanced.
  /// As in TrainOptions. cross_validate() calls it from one thread at a time, with the progress of all folds.
  std::function<bool(const Progress&)> on_progress = {};
  NoteSink notes = {};
};

/// Trains on all of `examples`. The model of signals holds their recipe.
Model fit(const Examples& examples, const TrainingPlan& plan, const FitOptions& options = {});

/// Trains on the given rows; balancing sees no others.
Model fit_rows(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
               const FitOptions& options = {});

/// Predicts on the plan's device and threads.
Matrix predict(const Model& model, MatrixView features, const TrainingPlan& plan);

}  // namespace tussock
