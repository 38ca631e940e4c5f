#include "tussock/table_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/column_roles.h"
#include "parallel/processes.h"

namespace tussock {
namespace {

using namespace table;

/// The first few of `names`, for a note.
std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string> listed(std::min(names.size(), kMostListed));
  std::ranges::transform(names.first(listed.size()), listed.begin(), in_quotes);
  const std::size_t more = names.size() - listed.size();
  return fmt::format("{}{}", fmt::join(listed, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
}

/// One spelling for each number, so that a file's 1.0 or +1 finds a model's class 1. Text stays as it is.
std::string canonical(const std::string& name, char decimal) {
  const double value = parse_number(name, decimal).value_or(NAN);
  if (std::isnan(value)) return name;
  if (const std::optional<std::int64_t> integer = exact_integer(name, value)) return std::to_string(*integer);
  return fmt::format("{}", static_cast<float>(value));
}

/// The position in `known` of each of `names`, or NaN.
std::vector<float> positions_in(std::span<const std::string> known, std::span<const std::string> names,
                                char decimal) {
  std::unordered_map<std::string, float> lookup;
  for (std::size_t at = 0; at < known.size(); ++at) lookup.emplace(known[at], at);
  for (std::size_t at = 0; at < known.size(); ++at) lookup.emplace(canonical(known[at], '.'), at);
  std::vector<float> positions;
  positions.reserve(names.size());
  for (const std::string& name : names) {
    auto found = lookup.find(name);
    if (found == lookup.end()) found = lookup.find(canonical(name, decimal));
    positions.push_back(found == lookup.end() ? NAN : found->second);
  }
  return positions;
}

/// The columns of a table that has been read, checked as they are taken out of it.
class Columns {
 public:
  Columns(const TableFile& file, const AssignedColumns& assigned, const NoteSink& notes)
      : table(file.read(assigned.uses, notes)), names_(file.columns()), assigned_(assigned) {}

  Table table;

  std::string where(std::size_t row, std::size_t column) const {
    return table.lines.where(row, names_[column]);
  }

  std::vector<float> amounts(std::size_t column, std::string_view role) const {
    const std::vector<double>& exact = table.exact.at(column).values;
    std::vector<float> values(exact.begin(), exact.end());
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isnan(values[row])) fail_missing(row, column, role);
      if (std::isinf(values[row]))
        fail_data("{}: the {} is infinite or too large for float32", where(row, column), role);
    }
    return values;
  }

  /// Row after row.
  std::vector<float> amounts(std::span<const std::size_t> columns, std::string_view role) const {
    std::vector<float> values(table.values.rows * columns.size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const std::vector<float> column = amounts(columns[at], role);
      for (std::size_t row = 0; row < column.size(); ++row) values[row * columns.size() + at] = column[row];
    }
    return values;
  }

  TextColumn take_text(std::size_t column, std::string_view role) {
    TextColumn text = std::move(table.text.at(column));
    const auto missing = std::ranges::find(text.codes, TextColumn::kMissing);
    if (missing != text.codes.end()) fail_missing(missing - text.codes.begin(), column, role);
    return text;
  }

  /// Moves in what training, scoring and prediction treat alike.
  void complete(TableData& data) && {
    if (assigned_.weight) {
      data.weights = amounts(*assigned_.weight, "weight");
      const auto negative = std::ranges::find_if(data.weights, [](float weight) { return weight < 0; });
      if (negative != data.weights.end()) {
        fail_data("{}: the weight {} is negative", where(negative - data.weights.begin(), *assigned_.weight),
                  *negative);
      }
    }
    data.base_margins = amounts(assigned_.base_margins, "base margin");
    if (assigned_.label && !assigned_.more_labels.empty()) {
      if (!data.schema.classes.empty())
        fail_usage("--more-labels is for amounts, but the label holds classes");
      std::vector<std::size_t> targets = assigned_.more_labels;
      targets.insert(targets.begin(), *assigned_.label);
      data.labels = amounts(targets, "label");
    }
    if (assigned_.group) {
      data.group = names_[*assigned_.group];
      data.groups = take_text(*assigned_.group, "group");
    }
    data.features = std::move(table.values);
    data.lines = std::move(table.lines);
  }

 private:
  [[noreturn]] void fail_missing(std::size_t row, std::size_t column, std::string_view role) const {
    fail_data("{}: the {} is missing; fill it in or remove the row", where(row, column), role);
  }

  const std::vector<std::string>& names_;
  const AssignedColumns& assigned_;
};

/// As encode_classes(), but integers that float32 would merge or misspell are told apart by their ranks.
std::vector<std::string> encode_numeric_labels(std::span<const std::int64_t> integers,
                                               std::vector<float>& labels, Objective objective,
                                               Collective* collective) {
  // More than any classification may have, so that encode_classes() still sees when there are too many.
  constexpr std::size_t kEnoughRanks = 1 << 16;
  const auto is_large = [](std::int64_t integer) {
    return std::abs(static_cast<double>(integer)) > kExactInFloat;
  };
  const Processes processes(collective);
  if (!processes.any(std::ranges::any_of(integers, is_large)))
    return encode_classes(labels, objective, collective);
  std::set<std::int64_t> seen;
  for (std::size_t row = 0; row < integers.size() && seen.size() < kEnoughRanks; ++row)
    seen.insert(integers[row]);
  for (const std::int64_t integer : processes.gather(std::vector(seen.begin(), seen.end())))
    seen.insert(integer);
  const std::vector<std::int64_t> distinct(seen.begin(), seen.end());
  std::vector<float> ranks(integers.size());
  std::ranges::transform(integers, ranks.begin(), [&](std::int64_t integer) {
    return static_cast<float>(std::ranges::lower_bound(distinct, integer) - distinct.begin());
  });
  std::vector<std::string> classes = encode_classes(ranks, objective, collective);
  for (std::size_t rank = 0; rank < classes.size(); ++rank) classes[rank] = std::to_string(distinct[rank]);
  if (!classes.empty()) labels = std::move(ranks);
  return classes;
}

void refuse_infinities(const Table& table) {
  const std::vector<float>& values = table.values.values;
  const auto infinite = std::ranges::find_if(values, [](float value) { return std::isinf(value); });
  if (infinite == values.end()) return;
  const std::size_t at = infinite - values.begin();
  fail_data("{}: the value is infinite or too large for float32; leave the cell empty if it is unknown",
            table.lines.where(at / table.values.columns, table.features[at % table.values.columns].name));
}

/// Amounts with a currency sign or a unit are text, and would each be a class.
void refuse_lone_classes(const TableFile& file, const TableData& data) {
  constexpr std::size_t kMostPlausible = 32;
  const std::vector<std::string>& classes = data.schema.classes;
  if (classes.size() <= kMostPlausible ||
      2 * classes.size() <= Processes(file.collective()).sum(data.labels.size()))
    return;
  fail_usage(
      "{}: the label {} has {} different texts, such as {}, most in a single row; write amounts as bare "
      "numbers, or for classes set --objective to multi:softprob",
      file.name(), in_quotes(data.schema.label), classes.size(), in_quotes(classes.front()));
}

void announce(const std::string& file, const Schema& schema, const NoteSink& notes) {
  if (!notes) return;
  const std::size_t classes = schema.classes.size();
  notes(fmt::format("{}: the label {} holds {}", file, in_quotes(schema.label),
                    classes == 0 ? "amounts, so this is regression"
                                 : fmt::format("{} {}: {}", classes, classes == 1 ? "class" : "classes",
                                               some_of(schema.classes))));
  std::vector<std::string> categorical;
  for (const Feature& feature : schema.features) {
    if (!feature.categories.empty()) categorical.push_back(feature.name);
  }
  if (!categorical.empty()) notes(fmt::format("{}: read as categories: {}", file, some_of(categorical)));
}

/// Replaces the file's own category codes in one column by those of `trained`.
void recode_categories(Table& table, std::size_t slot, const Feature& trained, const NoteSink& notes) {
  const std::vector<std::string>& names = table.features[slot].categories;
  const std::vector<float> positions = positions_in(trained.categories, names, table.decimal);
  std::size_t unseen_rows = 0;
  std::string first_unseen;
  for (std::size_t row = 0; row < table.values.rows; ++row) {
    float& value = table.values(row, slot);
    if (std::isnan(value)) continue;
    const auto code = static_cast<std::size_t>(value);
    value = positions[code];
    if (std::isnan(value) && unseen_rows++ == 0) {
      first_unseen =
          fmt::format("{}: {}", table.lines.where(row, table.features[slot].name), in_quotes(names[code]));
    }
  }
  if (unseen_rows > 0 && notes) {
    notes(fmt::format("{} was not seen in training; unseen categories count as missing ({} of {} rows)",
                      first_unseen, unseen_rows, table.values.rows));
  }
}

/// The table's features are in the file's order; this puts them in the schema's, in place.
void conform_features(Table& table, const Schema& schema, std::span<const std::size_t> columns,
                      const NoteSink& notes) {
  std::vector<std::size_t> feature_of_slot(columns.size());
  std::iota(feature_of_slot.begin(), feature_of_slot.end(), 0);
  std::ranges::sort(feature_of_slot, {}, [&](std::size_t feature) { return columns[feature]; });
  for (std::size_t slot = 0; slot < columns.size(); ++slot) {
    const Feature& trained = schema.features[feature_of_slot[slot]];
    if (!trained.categories.empty()) recode_categories(table, slot, trained, notes);
  }
  if (std::ranges::is_sorted(columns)) return;
  std::vector<float> as_read(columns.size());
  for (std::size_t row = 0; row < table.values.rows; ++row) {
    std::ranges::copy(table.values.row(row), as_read.begin());
    for (std::size_t slot = 0; slot < as_read.size(); ++slot)
      table.values(row, feature_of_slot[slot]) = as_read[slot];
  }
}

std::vector<float> known_classes(Columns& columns, std::size_t label, const Schema& schema) {
  const TextColumn text = columns.take_text(label, "label");
  const std::vector<float> positions = positions_in(schema.classes, text.names, columns.table.decimal);
  std::vector<float> labels(text.codes.size());
  for (std::size_t row = 0; row < labels.size(); ++row) {
    labels[row] = positions[text.codes[row]];
    if (std::isnan(labels[row])) {
      fail_data("{}: {} is not among the model's classes: {}", columns.where(row, label),
                in_quotes(text.names[text.codes[row]]), some_of(schema.classes));
    }
  }
  return labels;
}

TableData read_for_schema(const TableFile& file, const Schema& schema, const ColumnRoles& roles, bool scoring,
                          const NoteSink& notes) {
  const AssignedColumns assigned = assign_for_schema(file, schema, roles, scoring, notes);
  Columns columns(file, assigned, notes);
  conform_features(columns.table, schema, assigned.features, notes);
  TableData data{.schema = schema};
  if (assigned.label) {
    data.labels = schema.classes.empty() ? columns.amounts(*assigned.label, "label")
                                         : known_classes(columns, *assigned.label, schema);
  }
  std::move(columns).complete(data);
  return data;
}

}  // namespace

TableData TableData::take(std::span<const std::size_t> rows) const {
  TableData taken{.features = take_rows(features, rows),
                  .labels = take_values(labels, rows, labels.size() / features.rows),
                  .weights = take_values(weights, rows),
                  .groups = {.codes = take_codes(groups.codes, rows)},
                  .base_margins = take_values(base_margins, rows, base_margins.size() / features.rows)};
  if (sparse) taken.sparse = take_sparse_rows(*sparse, rows);
  return taken;
}

TableData read_training_data(const TableFile& file, const ColumnRoles& roles, Objective objective,
                             const NoteSink& notes) {
  if (objective == Objective::automatic && !roles.more_labels.empty()) objective = Objective::squared_error;
  const AssignedColumns assigned = assign_for_training(file, roles, objective, notes);
  const std::size_t label = assigned.label.value_or(0);
  Columns columns(file, assigned, notes);
  TableData data{.schema = {columns.table.features, file.columns()[label]}};
  if (columns.table.text.contains(label)) {
    TextColumn text = columns.take_text(label, "label");
    data.labels.assign(text.codes.begin(), text.codes.end());
    data.schema.classes = std::move(text.names);
    if (objective == Objective::automatic) refuse_lone_classes(file, data);
  } else {
    data.labels = columns.amounts(label, "label");
    data.schema.classes = encode_numeric_labels(columns.table.exact.at(label).integers, data.labels,
                                                objective, file.collective());
  }
  refuse_infinities(columns.table);
  std::move(columns).complete(data);
  announce(file.name(), data.schema, notes);
  return data;
}

TableData read_prediction_data(const TableFile& file, const Schema& schema, const ColumnRoles& roles,
                               const NoteSink& notes) {
  return read_for_schema(file, schema, roles, false, notes);
}

TableData read_scoring_data(const TableFile& file, const Schema& schema, const ColumnRoles& roles,
                            const NoteSink& notes) {
  return read_for_schema(file, schema, roles, true, notes);
}

}  // namespace tussock
