#include "io/table/column_roles.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "data/feature_names.h"
#include "fail.h"
#include "io/table/cells.h"
#include "io/table/row_names.h"
#include "tussock/spelling.h"

namespace tussock::table {
namespace {

std::optional<std::size_t> chosen(const TableFile& file, const std::string& choice) {
  if (choice.empty()) return {};
  return file.column(choice);
}

/// Takes the columns that the user named. Every other one is left as a possible feature.
AssignedColumns assign_named(const TableFile& file, const ColumnRoles& roles) {
  AssignedColumns assigned{std::vector(file.columns().size(), ColumnUse::feature), chosen(file, roles.label),
                           chosen(file, roles.weight), chosen(file, roles.group)};
  for (const std::string& choice : roles.drop) assigned.uses[file.column(choice)] = ColumnUse::skip;
  const auto take = [&](std::optional<std::size_t> column, ColumnUse use) {
    if (column && std::exchange(assigned.uses[*column], use) != ColumnUse::feature) {
      fail_usage("{}: column {} is given to more than one of --label, --weight, --drop and the group",
                 file.name(), in_quotes(file.columns()[*column]));
    }
  };
  take(assigned.label, ColumnUse::exact_or_text);
  take(assigned.weight, ColumnUse::exact);
  take(assigned.group, ColumnUse::text);
  for (const std::string& choice : roles.more_labels)
    take(assigned.more_labels.emplace_back(file.column(choice)), ColumnUse::exact);
  for (const std::string& choice : roles.base_margins)
    take(assigned.base_margins.emplace_back(file.column(choice)), ColumnUse::exact);
  return assigned;
}

std::vector<std::size_t> usual_labels(const TableFile& file, const AssignedColumns& assigned) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < assigned.uses.size(); ++column) {
    if (is_usual_label_name(file.columns()[column]) && assigned.uses[column] == ColumnUse::feature)
      found.push_back(column);
  }
  return found;
}

std::size_t default_label(const TableFile& file, const AssignedColumns& assigned) {
  const std::vector<std::size_t> found = usual_labels(file, assigned);
  if (found.size() > 1) {
    fail_usage("{}: both {} and {} could be the label; choose with --label", file.name(),
               in_quotes(file.columns()[found[0]]), in_quotes(file.columns()[found[1]]));
  }
  if (found.empty()) {
    fail_usage("{}: say which column to predict with --label: {}a position from 1 to {}, or last",
               file.name(), file.has_header() ? "a name, " : "", assigned.uses.size());
  }
  return found.front();
}

void take_recording_as_group(const TableFile& file, AssignedColumns& assigned) {
  const std::optional<std::size_t> column = file.find("recording");
  if (!column || assigned.uses[*column] != ColumnUse::feature) return;
  assigned.uses[*column] = assigned.group ? ColumnUse::skip : ColumnUse::text;
  if (!assigned.group) assigned.group = column;
}

std::vector<std::size_t> columns_used_as(const AssignedColumns& assigned,
                                         std::initializer_list<ColumnUse> uses) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < assigned.uses.size(); ++column) {
    if (std::ranges::count(uses, assigned.uses[column]) > 0) columns.push_back(column);
  }
  return columns;
}

/// The inverse of positional_name().
std::optional<std::size_t> position_in(std::string_view name) {
  const std::string_view digits = name.substr(std::min(name.find_first_of("123456789"), name.size()));
  std::size_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  if (number == 0 || name != positional_name(number - 1)) return {};
  return number - 1;
}

std::size_t required_column(const TableFile& file, const std::string& name, std::string_view role) {
  if (const std::optional<std::size_t> column = file.find(name)) return *column;
  fail_data("{}: there is no column {}, which is {} of the model{}", file.name(), in_quotes(name), role,
            did_you_mean(name, file.columns(), "\""));
}

void match_by_name(const TableFile& file, const Schema& schema, bool scoring, AssignedColumns& assigned) {
  for (const Feature& feature : schema.features) {
    assigned.features.push_back(required_column(file, feature.name, "a feature"));
  }
  if (scoring && !assigned.label) {
    assigned.label = schema.label.empty() ? default_label(file, assigned)
                                          : required_column(file, schema.label, "the label");
  }
}

/// The free columns in order, if they are as many as the features. Otherwise the positions that the features
/// had in training, which the model knows if that file had no header either.
void match_by_position(const TableFile& file, const Schema& schema, bool scoring, AssignedColumns& assigned) {
  const std::size_t count = file.columns().size();
  assigned.features = columns_used_as(assigned, {ColumnUse::feature});
  if (assigned.features.size() != schema.features.size()) {
    assigned.features.clear();
    for (const Feature& feature : schema.features) {
      const std::size_t position = position_in(feature.name).value_or(count);
      if (position >= count || assigned.uses[position] != ColumnUse::feature) {
        fail_data(
            "{}: {} columns cannot be matched by position with the model's {} features; give the label's "
            "position with --label and other columns' with --drop, or add a header",
            file.name(), count, schema.features.size());
      }
      assigned.features.push_back(position);
    }
  }
  if (!scoring || assigned.label) return;
  const std::size_t label = position_in(schema.label).value_or(count);
  if (label >= count || std::ranges::count(assigned.features, label) > 0) {
    fail_usage("{}: give the position of the label with --label", file.name());
  }
  assigned.label = label;
}

/// Decides which of the columns that have no part yet are features.
void assign_features(const TableFile& file, const ColumnRoles& roles, AssignedColumns& assigned,
                     const NoteSink& notes) {
  for (const std::string& choice : roles.categorical) {
    ColumnUse& use = assigned.uses[file.column(choice)];
    if (use == ColumnUse::feature) use = ColumnUse::category;
    if (use == ColumnUse::exact_or_text) use = ColumnUse::text;
  }
  take_recording_as_group(file, assigned);
  leave_out_row_names(file, assigned.uses, notes);
  assigned.features = columns_used_as(assigned, {ColumnUse::feature, ColumnUse::category});
}

}  // namespace

AssignedColumns assign_for_survey(const TableFile& file, const ColumnRoles& roles, const NoteSink& notes) {
  AssignedColumns assigned = assign_named(file, roles);
  const std::vector<std::size_t> labels = usual_labels(file, assigned);
  if (!assigned.label && labels.size() == 1) {
    assigned.label = labels.front();
    assigned.uses[labels.front()] = ColumnUse::exact_or_text;
  }
  assign_features(file, roles, assigned, notes);
  return assigned;
}

AssignedColumns assign_for_training(const TableFile& file, const ColumnRoles& roles, Objective objective,
                                    const NoteSink& notes) {
  AssignedColumns assigned = assign_named(file, roles);
  const std::size_t label = assigned.label ? *assigned.label : default_label(file, assigned);
  assigned.label = label;
  assigned.uses[label] = is_for_amounts(objective) ? ColumnUse::exact : ColumnUse::exact_or_text;
  assign_features(file, roles, assigned, notes);
  if (assigned.features.empty()) fail_data("{}: no column is left to be a feature", file.name());
  // Prediction finds features by name, so a name that is used twice must be refused now.
  for (const std::size_t column : assigned.features) file.find(file.columns()[column]);
  return assigned;
}

AssignedColumns assign_for_schema(const TableFile& file, const Schema& schema, const ColumnRoles& roles,
                                  bool scoring, const NoteSink& notes) {
  AssignedColumns assigned = assign_named(file, roles);
  const bool unnamed = has_default_names(schema);
  const auto lacks_name = [&](const Feature& feature) {
    return (unnamed || position_in(feature.name)) && !file.find(feature.name);
  };
  if (file.has_header() && !std::ranges::all_of(schema.features, lacks_name)) {
    match_by_name(file, schema, scoring, assigned);
  } else {
    match_by_position(file, schema, scoring, assigned);
    if (notes) {
      notes(
          fmt::format("{}: columns are matched with the model's features by position, as the {} has no names",
                      file.name(), file.has_header() ? "model" : "file"));
    }
  }
  std::vector<bool> taken(assigned.uses.size());
  for (std::size_t index = 0; index < schema.features.size(); ++index) {
    const std::size_t column = assigned.features[index];
    if (assigned.uses[column] != ColumnUse::feature) {
      fail_usage(
          "{}: column {} is needed as the model's feature {}, so it cannot be dropped or be the label, "
          "weight, group or base margin",
          file.name(), column + 1, in_quotes(schema.features[index].name));
    }
    taken[column] = true;
    assigned.uses[column] =
        schema.features[index].categories.empty() ? ColumnUse::number : ColumnUse::category;
  }
  if (assigned.label)
    assigned.uses[*assigned.label] = schema.classes.empty() ? ColumnUse::exact : ColumnUse::text;
  take_recording_as_group(file, assigned);
  for (std::size_t column = 0; column < taken.size(); ++column) {
    ColumnUse& use = assigned.uses[column];
    if (!taken[column] && (!scoring || use == ColumnUse::feature)) use = ColumnUse::skip;
  }
  if (!scoring) assigned.label = assigned.weight = assigned.group = std::nullopt;
  if (!scoring) assigned.more_labels.clear();
  for (const std::size_t column : assigned.base_margins) assigned.uses[column] = ColumnUse::exact;
  return assigned;
}

}  // namespace tussock::table
