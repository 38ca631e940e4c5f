// The tables that commands write. Each function writes a header and all rows, and flushes.
#pragma once

#include "tussock/csv_writer.h"
#include "tussock/examples.h"
#include "tussock/smote.h"

namespace tussock {

/// `prediction`, then `p_<class>` for each class. With `locate`, signals add `recording` and `time`.
void write_predictions(CsvWriter& csv, const Matrix& predictions, const Schema& schema,
                       const Examples& examples, bool locate);

/// A column for each feature and then `expected`; with several outputs, those for each, as `OUTPUT:FEATURE`.
void write_shap_values(CsvWriter& csv, const Matrix& values, const Schema& schema);

/// A column `tree_N` for each tree.
void write_leaves(CsvWriter& csv, std::span<const std::uint32_t> leaves, std::size_t rows);

/// `feature` and `importance`, greatest first.
void write_importances(CsvWriter& csv, std::span<const double> importances, const Schema& schema);

/// The features of signals, then `label` and `recording`.
void write_features(CsvWriter& csv, const Examples& examples);

/// The rows of `data` and then the synthetic ones, with the columns in the order that `file` has them.
void write_balanced_table(CsvWriter& csv, const TableFile& file, const ColumnRoles& roles,
                          const TableData& data, const SyntheticRows& synthetic);

/// `time` in seconds, then the channels.
void write_stream(CsvWriter& csv, const Stream& stream);

}  // namespace tussock
