// Which column of a file plays which part.
#pragma once

#include <optional>
#include <vector>

#include "tussock/table_data.h"

namespace tussock::table {

/// Positions in TableFile::columns().
struct AssignedColumns {
  std::vector<ColumnUse> uses;
  std::optional<std::size_t> label = {};
  std::optional<std::size_t> weight = {};
  std::optional<std::size_t> group = {};
  std::vector<std::size_t> features = {};  ///< In the order of the schema.
  std::vector<std::size_t> more_labels = {};
  std::vector<std::size_t> base_margins = {};
};

AssignedColumns assign_for_training(const TableFile& file, const ColumnRoles& roles, Objective objective,
                                    const NoteSink& notes);

/// As for training, but a table without a label or without features is no Error.
AssignedColumns assign_for_survey(const TableFile& file, const ColumnRoles& roles, const NoteSink& notes);

/// Unless `scoring`, only the features are read.
AssignedColumns assign_for_schema(const TableFile& file, const Schema& schema, const ColumnRoles& roles,
                                  bool scoring, const NoteSink& notes);

}  // namespace tussock::table
