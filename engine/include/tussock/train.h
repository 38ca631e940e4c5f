#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tussock/bin_cache.h"
#include "tussock/collective.h"
#include "tussock/error.h"
#include "tussock/matrix.h"
#include "tussock/model.h"
#include "tussock/params.h"
#include "tussock/schema.h"

namespace tussock {

/// Borrowed training or validation rows.
struct Dataset {
  MatrixView features;
  /// One for each row; in regression there may be several, row after row.
  std::span<const float> labels;
  /// Optional. Not negative; a row of weight 0 counts exactly as if it were left out.
  std::span<const float> weights = {};
  /// Optional. Rows with one number are one query in ranking, and stay together in an automatic hold-out.
  std::span<const std::uint32_t> groups = {};
  /// Optional, for boosting: a margin for each output of each row, which it starts from instead of the base
  /// score.
  std::span<const float> base_margins = {};

  std::size_t targets() const { return features.rows == 0 ? 1 : labels.size() / features.rows; }
};

/// Writes the gradient and hessian of the loss at each margin, row after row; training applies the weights.
/// `rows` may be fewer than were given, and their class labels are positions. Params::objective still decides
/// the outputs, the base score and the link.
using CustomObjective = std::function<void(const Dataset& rows, MatrixView margins,
                                           std::span<float> gradients, std::span<float> hessians)>;

/// Takes the place of Params::eval_metric.
struct CustomMetric {
  std::string name = "custom";
  std::function<double(const Dataset& rows, MatrixView margins)> measure = {};
  bool higher_is_better = false;
};

inline constexpr double kCheckpointSeconds = 30;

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
  /// Scored after every round. Early stopping watches the last set, and keeps the best rounds only. If it
  /// has no set, it holds out Params::validation_fraction of the rows, evenly by class and in whole groups.
  std::vector<Dataset> validation = {};
  /// Called on the calling thread, after every round or every few trees. Returning false cancels training
  /// with an Error. Parallel work of its own may get only one thread.
  std::function<bool(const Progress&)> on_progress = {};
  /// Needed when Params::device is not "cpu".
  const Backend* backend = nullptr;
  /// For a forest: receives, in the form of Model::predict(), each training row's prediction by the trees
  /// that did not draw it. That is NaN for a row that every tree drew.
  Matrix* out_of_bag = nullptr;
  CustomObjective objective = {};
  CustomMetric metric = {};
  /// Params::n_estimators more rounds or trees are added to this model's. It gives the schema if there is
  /// none.
  const Model* start_from = nullptr;
  /// A model file that holds the progress so far. If it exists, training goes on from it, to the same bytes
  /// as an unbroken run; one of other data or parameters is an Error. It is left in place at the end.
  std::filesystem::path checkpoint = {};
  double checkpoint_seconds = kCheckpointSeconds;  ///< The least time from one to the next.
  const BinCache* bins = nullptr;
  /// Every process calls train() with its own rows, which may be none, of the training set and of each
  /// validation set. All get the model of those rows taken in the order of the ranks, or all throw.
  Collective* collective = nullptr;
  /// Boosting on the CPU calls it once it has binned the training features. Unless a custom objective reads
  /// them, they may then be freed, which lowers the peak of memory.
  std::function<void()> on_binned = {};
  /// The labels are amounts however few their values, as in a fold of data that was judged as a whole.
  bool amounts = false;
};

/// Trains a model. The result depends only on the data and parameters, never on threads or device.
/// Throws Error for bad parameters, and for infinite features, missing labels or negative weights.
/// Several threads may train at once.
Model train(const Dataset& data, const Params& params = {}, const TrainOptions& options = {});

}  // namespace tussock
