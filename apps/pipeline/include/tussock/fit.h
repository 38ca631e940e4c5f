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
  std::string critical_speed = {};  ///< For the adaptive recipe: "auto", which is the default, or a number.
  /// For fit() of a table without SMOTE. The processes on a machine share its cores and cards between them.
  Collective* collective = nullptr;
};

struct TrainingPlan {
  Params params = {};
  Balance balance = Balance::none;
  SmoteOptions smote = {};
  std::shared_ptr<const Backend> backend = {};
  std::optional<double> critical_speed = {};  ///< Nothing lets cross-validation choose.
  Collective* collective = nullptr;
};

Params with_parameters(Params params, const ParameterList& list);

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
  /// As in TrainOptions, with a row for each given row and none for those that SMOTE makes.
  Matrix* out_of_bag = nullptr;
  // As in TrainOptions.
  const Model* start_from = nullptr;
  std::filesystem::path checkpoint = {};
  double checkpoint_seconds = kCheckpointSeconds;
  CustomMetric metric = {};
  const BinCache* bins = nullptr;
  std::function<void()> on_binned = {};
};

/// Trains on all of `examples`. The model of signals holds their recipe.
Model fit(const Examples& examples, const TrainingPlan& plan, const FitOptions& options = {});

/// Trains on the given rows; balancing sees no others.
Model fit_rows(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
               const FitOptions& options = {});

/// Predicts with one ensemble, on the plan's device and threads.
Matrix predict(const Model& model, const TableData& rows, const TrainingPlan& plan, std::size_t ensemble = 0);

/// As above, with the ensemble that the model's recipe chooses for each window.
Matrix predict(const Model& model, const Examples& examples, const TrainingPlan& plan);
Matrix predict_rows(const Model& model, const Examples& examples, std::span<const std::size_t> rows,
                    const TrainingPlan& plan);

}  // namespace tussock
