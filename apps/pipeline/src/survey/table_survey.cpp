// Surveys delimited tables and LibSVM text.
#include <fmt/format.h>

#include "io/table/column_roles.h"
#include "parts.h"

namespace tussock::survey {
namespace {

bool is_feature(const ColumnSurvey& column) { return column.use == "feature"; }

void measure_features(const Table& table, std::span<const std::size_t> positions, Survey& survey) {
  for (std::size_t row = 0; row < table.values.rows; ++row) {
    for (std::size_t slot = 0; slot < positions.size(); ++slot)
      add_value(survey.columns[positions[slot]], table.values(row, slot));
  }
  for (std::size_t slot = 0; slot < positions.size(); ++slot) {
    survey.columns[positions[slot]].use = "feature";
    survey.columns[positions[slot]].categories = table.features[slot].categories.size();
  }
}

void measure_columns(const TableFile& file, const ColumnRoles& roles, Survey& survey) {
  const table::AssignedColumns assigned = table::assign_for_survey(file, roles, findings_of(survey));
  const Table table = file.read(assigned.uses, findings_of(survey),
                                [&](const std::string& cell) { survey.bad_cells.push_back(cell); });
  survey.rows = table.values.rows;
  for (const std::string& name : file.columns()) survey.columns.push_back({name});
  measure_features(table, assigned.features, survey);
  for (const auto& [position, exact] : table.exact) {
    for (const double value : exact.values) add_value(survey.columns[position], value);
  }
  for (const auto& [position, text] : table.text) {
    survey.columns[position].categories = text.names.size();
    survey.columns[position].missing = std::ranges::count(text.codes, TextColumn::kMissing);
  }
  for (const auto& [position, use] :
       {std::pair{assigned.label, "label"}, {assigned.weight, "weight"}, {assigned.group, "group"}}) {
    if (position) survey.columns[*position].use = use;
  }
}

void note_features(Survey& survey) {
  const std::size_t rows = survey.rows;
  const auto note = [&](const auto& applies, std::string_view subject, std::string_view consequence) {
    note_columns(
        survey, [&](const ColumnSurvey& column) { return is_feature(column) && applies(column); }, subject,
        consequence);
  };
  note(
      [&](const auto& column) {
        return column.missing == rows || (column.is_constant() && column.missing == 0);
      },
      "constant or empty", "no tree will use them");
  note([&](const auto& column) { return column.missing > 0 && column.missing < rows; },
       "cells are missing in", "each split learns which way those rows go");
  note([&](const auto& column) { return column.categories > 2 && 2 * column.categories > rows; },
       "most texts occur only once in",
       "training takes them as categories, which new rows will not have; consider --drop");
}

void survey_features(const TableData& data, Survey& survey) {
  const MatrixView matrix = data.matrix();
  survey.rows = matrix.rows;
  for (const Feature& feature : data.schema.features)
    survey.columns.push_back(
        {.name = feature.name, .use = "feature", .categories = feature.categories.size()});
  std::vector<std::size_t> entries(matrix.columns);
  const std::size_t stored = data.sparse ? matrix.entry_count() : data.features.values.size();
  for (std::size_t entry = 0; entry < stored; ++entry) {
    const std::size_t column = data.sparse ? matrix.sparse.columns[entry] : entry % matrix.columns;
    add_value(survey.columns[column], matrix.data[entry]);
    ++entries[column];
  }
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    if (entries[column] < matrix.rows) add_value(survey.columns[column], 0);
  }
  note_features(survey);
}

void describe_training(const TableData& rows, Survey& survey) {
  count_classes(survey, rows, Balance::none);
  const std::size_t classes = rows.schema.classes.size();
  survey.trainable = classes != 1;
  survey.training = classes == 1
                        ? "the label has only one class"
                        : fmt::format("{} on {} rows of {} features",
                                      classes == 0 ? "regression" : fmt::format("{} classes", classes),
                                      survey.rows, rows.schema.features.size());
}

}  // namespace

Survey of_table(const std::filesystem::path& path, const DataOptions& options, Objective objective) {
  Survey survey{"table"};
  measure_columns(TableFile(path, options.table), options.roles, survey);
  note_features(survey);
  try {
    describe_training(load_training_examples(path, options, objective, {}, findings_of(survey)).rows, survey);
  } catch (const Error& error) {
    survey.training = error.what();
  }
  return survey;
}

Survey of_libsvm(const std::filesystem::path& path, const DataOptions& options, Objective objective) {
  Survey survey{"LibSVM"};
  const TableData data = load_training_examples(path, options, objective, {}, findings_of(survey)).rows;
  survey_features(data, survey);
  describe_training(data, survey);
  return survey;
}

std::vector<std::string> feature_findings(const TableData& rows) {
  Survey survey{"table"};
  survey_features(rows, survey);
  return survey.findings;
}

}  // namespace tussock::survey
