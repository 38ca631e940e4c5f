#include "tussock/matrix.h"

#include <algorithm>

#include "data/device_reader.h"
#include "fail.h"

namespace tussock {

void refuse_device_memory() {
  fail_usage(
      "the features are in a CUDA card's memory, but this runs on the CPU; set device to cuda, or copy them");
}

void copy_rows(MatrixView matrix, float* values) {
  const auto copy_dense = [&](const auto* first) {
    for (std::size_t row = 0; row < matrix.rows; ++row, first += matrix.row_stride) {
      for (std::size_t column = 0; column < matrix.columns; ++column)
        *values++ = static_cast<float>(first[column * matrix.column_stride]);
    }
  };
  if (!matrix.is_sparse()) {
    return matrix.data.doubles ? copy_dense(static_cast<const double*>(matrix.data.address))
                               : copy_dense(static_cast<const float*>(matrix.data.address));
  }
  std::fill_n(values, matrix.rows * matrix.columns, matrix.sparse.absent);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t at = matrix.sparse.row_starts[row]; at < matrix.sparse.row_starts[row + 1]; ++at) {
      values[row * matrix.columns + matrix.sparse.columns[at]] = matrix.data[at];
    }
  }
}

Matrix take_rows(MatrixView matrix, std::span<const std::size_t> rows) {
  require_on_host(matrix);
  Matrix taken{rows.size(), matrix.columns};
  for (std::size_t row = 0; row < rows.size(); ++row)
    copy_rows(matrix.slice(rows[row], 1), taken.row(row).data());
  return taken;
}

std::vector<float> take_values(std::span<const float> values, std::span<const std::size_t> rows,
                               std::size_t width) {
  if (values.empty()) return {};
  return take_rows({values.data(), values.size() / width, width}, rows).values;
}

std::vector<std::uint32_t> take_codes(std::span<const std::uint32_t> codes,
                                      std::span<const std::size_t> rows) {
  std::vector<std::uint32_t> taken(codes.empty() ? 0 : rows.size());
  for (std::size_t at = 0; at < taken.size(); ++at) taken[at] = codes[rows[at]];
  return taken;
}

}  // namespace tussock
