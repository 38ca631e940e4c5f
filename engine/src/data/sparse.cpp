#include "tussock/sparse.h"

#include <algorithm>
#include <numeric>

#include "fail.h"

namespace tussock {
namespace {

void check_ranges(MatrixView matrix) {
  const SparseEntries& entries = matrix.sparse;
  if (matrix.data.on_device) fail_usage("a sparse matrix must be in the host's memory");
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    if (entries.row_starts[row] < 0 || entries.row_starts[row + 1] < entries.row_starts[row]) {
      fail_data("the sparse matrix is damaged: its offsets fall at {}", row + 1);
    }
  }
  for (std::int64_t at = entries.row_starts[0]; at < entries.row_starts[matrix.rows]; ++at) {
    if (entries.columns[at] >= 0 && static_cast<std::size_t>(entries.columns[at]) < matrix.columns) continue;
    fail_data("the sparse matrix is damaged: index {} is not below {}", entries.columns[at], matrix.columns);
  }
}

}  // namespace

void check_sparse(MatrixView matrix) {
  if (!matrix.is_sparse()) return;
  check_ranges(matrix);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const std::span columns = matrix.sparse.columns_of(row);
    if (std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) continue;
    fail_data(
        "row {} of the sparse matrix has columns out of order or repeated; sort them and sum the repeats",
        row + 1);
  }
}

SparseMatrix transpose(MatrixView matrix) {
  check_ranges(matrix);
  if (matrix.rows > INT32_MAX) fail_data("a sparse matrix may have {} rows and columns", INT32_MAX);
  const SparseEntries& entries = matrix.sparse;
  SparseMatrix turned{matrix.rows, std::vector<std::int64_t>(matrix.columns + 1),
                      std::vector<std::int32_t>(matrix.entry_count()),
                      std::vector<float>(matrix.entry_count())};
  for (std::int64_t at = entries.row_starts[0]; at < entries.row_starts[matrix.rows]; ++at)
    ++turned.row_starts[entries.columns[at] + 1];
  std::partial_sum(turned.row_starts.begin(), turned.row_starts.end(), turned.row_starts.begin());
  std::vector<std::int64_t> places = turned.row_starts;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t at = entries.row_starts[row]; at < entries.row_starts[row + 1]; ++at) {
      const std::int64_t place = places[entries.columns[at]]++;
      turned.column_indices[place] = static_cast<std::int32_t>(row);
      turned.values[place] = matrix.data[at];
    }
  }
  return turned;
}

SparseMatrix take_sparse_rows(MatrixView matrix, std::span<const std::size_t> rows) {
  SparseMatrix taken{matrix.columns};
  for (const std::size_t row : rows) {
    for (std::int64_t at = matrix.sparse.row_starts[row]; at < matrix.sparse.row_starts[row + 1]; ++at) {
      taken.column_indices.push_back(matrix.sparse.columns[at]);
      taken.values.push_back(matrix.data[at]);
    }
    taken.row_starts.push_back(std::ssize(taken.values));
  }
  return taken;
}

}  // namespace tussock
