// Loads what the commands that train need.
#pragma once

#include <functional>

#include "commands.h"

namespace tussock::trainer {

DataOptions data_options(const Request& request, const TrainingPlan& plan);

/// Says which windows were cut from signals.
void announce(const Examples& examples, const DataOptions& options);

struct Training {
  TrainingPlan plan;
  Examples examples = {};
  std::vector<Examples> validation = {};
  std::optional<Model> start = {};

  FitOptions fit_options(std::function<bool(const Progress&)> on_progress) const;
};

Training load_training(const Request& request);

/// As load_training(), for train and evaluate, in which a metric needs something to score.
Training prepare_training(const Request& request);

}  // namespace tussock::trainer
