// Loads data of any form as rows of features: a table as it is, and signals window by window.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tussock/recipe.h"
#include "tussock/split.h"
#include "tussock/table_data.h"
#include "tussock/windows.h"

namespace tussock {

/// Zero or empty means not given. An option that does not apply to the data is a usage Error.
struct DataOptions {
  TableOptions table = {};
  ColumnRoles roles = {};
  std::string recipe = {};
  double window = 0;
  double hop = 0;
  // These are as in RecordingOptions. For training data with a clock, `rate` is the rate to resample to.
  std::vector<std::string> channels = {};
  std::string time = {};
  std::string time_unit = {};
  double rate = 0;
  std::filesystem::path labels = {};
  // The channels that have each Role.
  std::string vertical = {};
  std::vector<std::string> speed = {};
  std::vector<std::string> current = {};
};

struct Examples {
  TableData rows = {};  ///< Its labels are empty if the data has none.
  Split split = {};     ///< Never `automatic` in training data.
  /// By row of training data, numbered from 0: the rows of one unit are held out together.
  std::vector<std::uint32_t> units = {};

  bool ranked = false;  ///< The groups are queries, and predictions are scored by their order.

  // For signals only.
  std::optional<FittedRecipe> recipe = {};
  std::vector<std::string> recordings = {};
  std::vector<WindowPlace> windows = {};  ///< By row.
};

/// The recipe for data that is signals: a folder of classes, series with labels, or logs for which a recipe
/// is named. Null for a table.
const Recipe* recipe_for(const std::filesystem::path& path, const DataOptions& options);

/// The split is needed here because it decides where windows may lie, and which column is no feature.
Examples load_training_examples(const std::filesystem::path& path, const DataOptions& options,
                                Objective objective = Objective::automatic, const Split& split = {},
                                const NoteSink& notes = {});

/// Reads `path` as signals, with or without labels.
Examples load_signal_examples(const std::filesystem::path& path, const DataOptions& options,
                              const Split& split = {}, const NoteSink& notes = {});

/// As load_signal_examples(), for recordings in memory.
Examples make_signal_examples(std::span<const Recording> recordings, const DataOptions& options,
                              const Split& split = {}, const NoteSink& notes = {});

/// What a trained model takes, whether or not it exists yet.
struct ModelInputs {
  Schema schema;
  std::optional<FittedRecipe> recipe = {};
  bool ranks = false;
};

ModelInputs inputs_of(const Model& model);

/// How to read unlabelled recordings for a model with this recipe.
RecordingOptions reading_options_for(const FittedRecipe& recipe, const DataOptions& options);

/// Throws a usage Error if a rate was `given` that the recordings' clocks overrule, and notes an assumed one.
void check_rate_option(std::span<const Recording> recordings, const FittedRecipe& recipe, double given,
                       const NoteSink& notes);

enum class Labels { ignored, required };

/// Loads data for prediction, validation or scoring. The recipe, window and channels are those of `inputs`.
Examples load_examples_for(const ModelInputs& inputs, const std::filesystem::path& path,
                           const DataOptions& options, Labels labels, const NoteSink& notes = {});

/// As load_examples_for(), for recordings in memory. `inputs` must have a recipe.
Examples make_examples_for(const ModelInputs& inputs, std::span<const Recording> recordings, Labels labels,
                           int threads = 0, const NoteSink& notes = {});

}  // namespace tussock
