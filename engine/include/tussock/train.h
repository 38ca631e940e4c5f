#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tussock/error.h"
#include "tussock/matrix.h"
#include "tussock/model.h"
#include "tussock/params.h"
#include "tussock/schema.h"

namespace tussock {

/// Borrowed training or validation rows.
struct Dataset {
  MatrixView features;
  std::span<const float> labels;
  /// Optional. Not negative; a row of weight 0 counts exactly as if it were left out.
  std::span<const float> weights = {};
};

struct Progress {
  int done = 0;  ///< Rounds, or trees of a forest.
  int total = 0;
  std::string_view metric = {};             ///< The name of what `validation` holds.
  std::span<const double> validation = {};  ///< One value for each validation set.
};

struct TrainOptions {
  /// Optional names. If it lists classes, labels are positions in that list, and a class may have no
  /// rows. If it does not, encode_classes() decides what the labels mean.
  Schema schema = {};
  /// Scored after every round. Early stopping watches the last set, and keeps the best rounds only.
  std::vector<Dataset> validation = {};
  /// Called on the calling thread, after every round or every few trees. Returning false cancels training
  /// with an Error.
  std::function<bool(const Progress&)> on_progress = {};
  /// Needed when Params::device is not "cpu".
  const Backend* backend = nullptr;
  /// For a forest: receives, in the form of Model::predict(), each training row's prediction by the trees
  /// that did not draw it. That is NaN for a row that every tree drew.
  Matrix* out_of_bag = nullptr;
};

/// Trains a model. The result depends only on the data and parameters, never on threads or device.
/// Throws Error for bad parameters, and for infinite features, missing labels or negative weights.
/// Several threads may train at once.
Model train(const Dataset& data, const Params& params = {}, const TrainOptions& options = {});

}  // namespace tussock
