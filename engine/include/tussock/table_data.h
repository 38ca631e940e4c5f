// Turns a table into what training and prediction take.
#pragma once

#include <string>
#include <vector>

#include "tussock/sparse.h"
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
  std::vector<std::string> more_labels = {};   ///< Further targets of a regression.
  std::vector<std::string> base_margins = {};  ///< One for each output.
};

struct TableData {
  Matrix features = {};             ///< Has no columns if the data is sparse.
  std::vector<float> labels = {};   ///< Positions in schema.classes, or regression targets.
  std::vector<float> weights = {};  ///< Empty without a weight column.
  Schema schema = {};
  std::string group = {};  ///< The name of the group column; empty, like `groups`, if there is none.
  TextColumn groups = {};  ///< No code is missing.
  RowLines lines = {};
  std::vector<float> base_margins = {};
  std::optional<SparseMatrix> sparse = {};

  MatrixView matrix() const { return sparse ? MatrixView(*sparse) : MatrixView(features); }
  Dataset dataset() const { return {matrix(), labels, weights, groups.codes, base_margins}; }
  /// Copies what dataset() shows of the given rows.
  TableData take(std::span<const std::size_t> rows) const;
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

/// Whether the file starts like LibSVM text, which these read for training and for a trained schema. Queries,
/// from qid or from a .query or .group file beside it, become the groups. Of the options, only the threads
/// and the collective count.
bool is_libsvm(const std::filesystem::path& path);
TableData read_libsvm(const std::filesystem::path& path, Objective objective = Objective::automatic,
                      const TableOptions& options = {});
TableData read_libsvm(const std::filesystem::path& path, const Schema& schema, bool scoring,
                      const TableOptions& options = {});

}  // namespace tussock
