#include "tussock/matrix.h"

namespace tussock {

Matrix take_rows(MatrixView matrix, std::span<const std::size_t> rows) {
  Matrix taken{rows.size(), matrix.columns};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      taken(row, column) = matrix(rows[row], column);
    }
  }
  return taken;
}

std::vector<float> take_values(std::span<const float> values, std::span<const std::size_t> rows) {
  if (values.empty()) return {};
  return take_rows({values.data(), values.size(), 1}, rows).values;
}

}  // namespace tussock
