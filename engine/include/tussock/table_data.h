// Turns a table into what training and prediction take.
#pragma once

#include <string>
#include <vector>

#include "tussock/table.h"
#include "tussock/train.h"

namespace tussock {

/// Each column is chosen as TableFile::column() describes. Empty means not given.
struct ColumnRoles {
  /// By default the one column named label, target, class or y; for a trained schema, its label.
  std::string label = {};
  std::string weight = {};
  /// Rows that belong together, which is not a feature. By default a column named `recording`, if any.
  std::string group = {};
  std::vector<std::string> drop = {};
  /// Read as categories even if they hold numbers. Naming the label here makes its cells class names.
  std::vector<std::string> categorical = {};
};

struct TableData {
  Matrix features = {};
  std::vector<float> labels = {};   ///< Positions in schema.classes, or regression targets.
  std::vector<float> weights = {};  ///< Empty without a weight column.
  Schema schema = {};
  std::string group = {};  ///< The name of the group column; empty, like `groups`, if there is none.
  TextColumn groups = {};  ///< No code is missing.
  RowLines lines = {};

  Dataset dataset() const { return {features, labels, weights}; }
};

/// Reads training data, and announces whether the label means classes or amounts. A missing label or group,
/// an infinite feature and a missing or negative weight are Errors naming the line and column.
TableData read_training_data(const TableFile& file, const ColumnRoles& roles = {},
                             Objective objective = Objective::automatic, const NoteSink& notes = {});

/// Reads the features of a trained schema, in its order, and leaves labels, weights and groups empty.
/// Columns are matched by name, and others are ignored. Without a header they are matched by position, after
/// setting aside those that `roles` names. Infinities are kept; an unseen category is missing, and noted.
TableData read_prediction_data(const TableFile& file, const Schema& schema, const ColumnRoles& roles = {},
                               const NoteSink& notes = {});

/// As read_prediction_data(), with labels, weights and groups, for validation and scoring. A class that the
/// schema lacks is an Error.
TableData read_scoring_data(const TableFile& file, const Schema& schema, const ColumnRoles& roles = {},
                            const NoteSink& notes = {});

}  // namespace tussock
