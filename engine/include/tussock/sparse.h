// Sparse matrices, in compressed rows (CSR). Training and prediction take them wherever they take a
// MatrixView.
#pragma once

#include <cstdint>

#include "tussock/matrix.h"

namespace tussock {

/// Borrows the arrays. `row_starts` has rows + 1 offsets into the other two, and each row's columns ascend.
inline MatrixView sparse_view(Elements values, const std::int32_t* column_indices,
                              const std::int64_t* row_starts, std::size_t rows, std::size_t columns) {
  return {.data = values, .rows = rows, .columns = columns, .sparse = {row_starts, column_indices}};
}

struct SparseMatrix {
  std::size_t columns = 0;
  std::vector<std::int64_t> row_starts = {0};
  std::vector<std::int32_t> column_indices = {};
  std::vector<float> values = {};

  operator MatrixView() const {
    return sparse_view(values.data(), column_indices.data(), row_starts.data(), row_starts.size() - 1,
                       columns);
  }
};

/// Throws a data Error if the view is sparse and its indices are out of range or order.
void check_sparse(MatrixView matrix);

/// Compressed columns (CSC) are the compressed rows of the transpose, so this also converts from them. The
/// indices of `matrix` may be in any order.
SparseMatrix transpose(MatrixView matrix);

/// Copies the given rows, in the given order.
SparseMatrix take_sparse_rows(MatrixView matrix, std::span<const std::size_t> rows);

}  // namespace tussock
