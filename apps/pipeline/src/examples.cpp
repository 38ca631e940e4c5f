// Tells tables from signals, and loads tables.
#include <map>
#include <numeric>

#include "fail.h"
#include "signal_examples.h"

namespace tussock {

std::string signal_option_in(const DataOptions& options) {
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
    if (given) return flag;
  }
  return "";
}

namespace {

void refuse_signal_options(const DataOptions& options, std::string_view reason) {
  const std::string flag = signal_option_in(options);
  if (!flag.empty()) fail_usage("{} is for signals, but {}", flag, reason);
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

/// `Ice` beside `ice` is more likely a slip than a class of its own, but only the user can tell.
void note_spellings(const std::string& column, std::span<const std::string> names, const NoteSink& notes) {
  constexpr std::size_t kMostCompared = 10'000;
  std::map<std::string, std::string_view> seen;
  for (const std::string& name : names.first(std::min(names.size(), kMostCompared))) {
    const auto [earlier, is_new] = seen.emplace(folded_name(name), name);
    if (is_new) continue;
    return notes(
        fmt::format(R"(column "{}": "{}" and "{}" differ only in case, and count as different values)",
                    column, earlier->second, name));
  }
}

bool uses_libsvm(const std::filesystem::path& path, const ColumnRoles& roles) {
  if (!is_libsvm(path)) return false;
  if (!(roles.label + roles.weight + roles.group).empty() || !roles.drop.empty() ||
      !roles.categorical.empty() || !roles.more_labels.empty() || !roles.base_margins.empty()) {
    fail_usage("{} is LibSVM, whose label comes first and whose columns cannot be given parts",
               path.string());
  }
  return true;
}

Examples load_training_table(const std::filesystem::path& path, const DataOptions& options,
                             Objective objective, const Split& split, const NoteSink& notes) {
  const std::string reason = fmt::format("{} is read as a table; for a sensor log add --recipe {}",
                                         path.string(), find_recipe("").name);
  refuse_signal_options(options, reason);
  if (split.kind == Split::Kind::block) fail_usage("--split block is for signals, but {}", reason);
  ColumnRoles roles = options.roles;
  if (!roles.group.empty() && split.kind != Split::Kind::automatic)
    fail_usage("with --query, rows are split by query; leave out --split");
  const bool libsvm = uses_libsvm(path, roles);
  if (split.kind == Split::Kind::group) roles.group = split.column;
  Examples examples{libsvm ? read_libsvm(path, objective, options.table)
                           : read_training_data(TableFile(path, options.table), roles, objective, notes),
                    split};
  examples.ranked = is_ranking(objective);
  if (examples.ranked && examples.rows.group.empty()) {
    fail_usage(
        "a ranking objective needs the query of each row: pass --query COLUMN, or for LibSVM use qid or a "
        ".query file");
  }
  if (libsvm && notes) {
    const std::size_t classes = examples.rows.schema.classes.size();
    notes(fmt::format("{}: read as LibSVM, with labels that are {}", path.string(),
                      classes == 0 ? "amounts" : fmt::format("{} classes", classes)));
  }
  if (notes) {
    note_clock_among_features(examples.rows, notes);
    const Schema& schema = examples.rows.schema;
    note_spellings(schema.label, schema.classes, notes);
    for (const Feature& feature : schema.features) note_spellings(feature.name, feature.categories, notes);
  }

  const bool has_groups = !examples.rows.group.empty();
  if (split.kind == Split::Kind::automatic) {
    examples.split.kind = has_groups ? Split::Kind::recording : Split::Kind::random;
    if (has_groups && (libsvm || !roles.group.empty()))
      examples.split = {.kind = Split::Kind::group, .column = examples.rows.group};
  }
  if (examples.split.kind == Split::Kind::random) {
    examples.units.resize(examples.rows.features.rows);
    std::iota(examples.units.begin(), examples.units.end(), 0);
  } else if (has_groups) {
    const UnitRows groups(examples.rows.groups.codes);
    examples.units.resize(examples.rows.features.rows);
    for (std::uint32_t unit = 0; unit < groups.size(); ++unit) {
      for (const std::uint32_t row : groups[unit]) examples.units[row] = unit;
    }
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
                          (std::filesystem::is_directory(path, reported_on_reading) && !holds_shards(path));
  return is_signals ? &find_recipe(options.recipe) : nullptr;
}

Examples load_training_examples(const std::filesystem::path& path, const DataOptions& options,
                                Objective objective, const Split& split, const NoteSink& notes) {
  if (recipe_for(path, options) == nullptr)
    return load_training_table(path, options, objective, split, notes);
  if (!options.roles.group.empty() || !options.roles.more_labels.empty() ||
      !options.roles.base_margins.empty()) {
    fail_usage("--query, --more-labels and --base-margin are for tables, not signals");
  }
  if (is_for_amounts(objective)) {
    fail_usage("the labels of signals are classes, so --objective cannot be one for amounts");
  }
  Examples examples = load_signal_examples(path, options, split, notes);
  require_classes(examples, path);
  return examples;
}

ModelInputs inputs_of(const Model& model) {
  if (model.recipe().empty())
    return {model.schema(), {}, model.ensembles().front().parameter("objective").starts_with("rank:")};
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
  Examples examples{uses_libsvm(path, options.roles)
                        ? read_libsvm(path, inputs.schema, labels == Labels::required, options.table)
                        : read(TableFile(path, options.table), inputs.schema, options.roles, notes)};
  examples.ranked = inputs.ranks && labels == Labels::required;
  if (examples.ranked && examples.rows.group.empty())
    fail_usage("{}: scoring a ranking needs --query COLUMN", path.string());
  return examples;
}

}  // namespace tussock
