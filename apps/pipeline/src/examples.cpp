// Tells tables from signals, and loads tables.
#include <numeric>

#include "fail.h"
#include "signal_examples.h"

namespace tussock {
namespace {

void refuse_signal_options(const DataOptions& options, std::string_view reason) {
  for (const auto& [flag, given] : {std::pair{"--window", options.window > 0},
                                    {"--hop", options.hop > 0},
                                    {"--channels", !options.channels.empty()},
                                    {"--time", !options.time.empty()},
                                    {"--time-unit", !options.time_unit.empty()},
                                    {"--rate", options.rate > 0},
                                    {"--vertical", !options.vertical.empty()},
                                    {"--speed", !options.speed.empty()},
                                    {"--current", !options.current.empty()},
                                    {"--labels", !options.labels.empty()}}) {
    if (given) fail_usage("{} is for signals, but {}", flag, reason);
  }
}

/// A log read as a table scores near 100% by learning when each label occurred, and is useless afterwards.
void note_clock_among_features(const TableData& data, const NoteSink& notes) {
  const Matrix& features = data.features;
  for (std::size_t column = 0; column < features.columns; ++column) {
    const std::string& name = data.schema.features[column].name;
    if (!names_clock(name)) continue;
    std::size_t row = 1;
    while (row < features.rows && features(row, column) >= features(row - 1, column)) ++row;
    if (row < features.rows) continue;
    notes(
        fmt::format("column \"{}\" looks like a clock, but is used as a feature; for a sensor log add "
                    "--recipe {}, or else consider --drop",
                    name, find_recipe("").name));
  }
}

Examples load_training_table(const std::filesystem::path& path, const DataOptions& options,
                             Objective objective, const Split& split, const NoteSink& notes) {
  const std::string reason = fmt::format("{} is read as a table; for a sensor log add --recipe {}",
                                         path.string(), find_recipe("").name);
  refuse_signal_options(options, reason);
  if (split.kind == Split::Kind::block) fail_usage("--split block is for signals, but {}", reason);
  ColumnRoles roles = options.roles;
  if (split.kind == Split::Kind::group) roles.group = split.column;
  Examples examples{read_training_data(TableFile(path, options.table), roles, objective, notes), split};
  if (notes) note_clock_among_features(examples.rows, notes);

  const bool has_groups = !examples.rows.group.empty();
  if (split.kind == Split::Kind::automatic) {
    examples.split.kind = has_groups ? Split::Kind::recording : Split::Kind::random;
  }
  if (examples.split.kind == Split::Kind::random) {
    examples.units.resize(examples.rows.features.rows);
    std::iota(examples.units.begin(), examples.units.end(), 0);
  } else if (has_groups) {
    examples.units = examples.rows.groups.codes;
  } else {
    fail_usage("{} has no column \"recording\" to split by; pass --split group:COLUMN or random",
               path.string());
  }
  return examples;
}

}  // namespace

const Recipe* recipe_for(const std::filesystem::path& path, const DataOptions& options) {
  std::error_code reported_on_reading;
  const bool is_signals = !options.recipe.empty() || !options.labels.empty() ||
                          std::filesystem::is_directory(path, reported_on_reading);
  return is_signals ? &find_recipe(options.recipe) : nullptr;
}

Examples load_training_examples(const std::filesystem::path& path, const DataOptions& options,
                                Objective objective, const Split& split, const NoteSink& notes) {
  if (recipe_for(path, options) == nullptr)
    return load_training_table(path, options, objective, split, notes);
  if (is_for_amounts(objective)) {
    fail_usage("the labels of signals are classes, so --objective cannot be one for amounts");
  }
  Examples examples = load_signal_examples(path, options, split, notes);
  const std::vector<std::string>& classes = examples.rows.schema.classes;
  if (classes.empty()) {
    fail_usage("{} has no labels; pass --label COLUMN for a log, or a folder that holds <class>/*.csv",
               path.string());
  }
  if (classes.size() == 1)
    fail_data("{}: every window is of class \"{}\"; training needs two", path.string(), classes[0]);
  return examples;
}

ModelInputs inputs_of(const Model& model) {
  if (model.recipe().empty()) return {model.schema()};
  return {model.schema(), recipe_of(model)};
}

Examples load_examples_for(const ModelInputs& inputs, const std::filesystem::path& path,
                           const DataOptions& options, Labels labels, const NoteSink& notes) {
  if (inputs.recipe) return load_signals_for(inputs, *inputs.recipe, path, options, labels, notes);
  refuse_signal_options(options, "the model is of a table");
  if (recipe_for(path, options) != nullptr) {
    fail_data("{} holds signals, but the model is of a table; `tussock features` makes one", path.string());
  }
  const auto read = labels == Labels::required ? read_scoring_data : read_prediction_data;
  return {read(TableFile(path, options.table), inputs.schema, options.roles, notes)};
}

}  // namespace tussock
