#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tussock {

/// The first of a matrix's values. Doubles are read in place, and rounded to float32 as they are used.
struct Elements {
  const void* address = nullptr;
  bool doubles = false;
  /// The address is in a CUDA card's memory, which only that card's back end can read.
  bool on_device = false;

  constexpr Elements() = default;
  constexpr Elements(const float* first) : address(first) {}
  constexpr Elements(const double* first) : address(first), doubles(true) {}

  constexpr float operator[](std::size_t index) const {
    return doubles ? static_cast<float>(static_cast<const double*>(address)[index])
                   : static_cast<const float*>(address)[index];
  }
  Elements operator+(std::size_t count) const {
    Elements later = *this;
    later.address = static_cast<const char*>(address) + count * (doubles ? sizeof(double) : sizeof(float));
    return later;
  }
};

/// Where the values of a sparse matrix belong. See tussock/sparse.h.
struct SparseEntries {
  const std::int64_t* row_starts = nullptr;
  const std::int32_t* columns = nullptr;
  /// What the other cells hold. Training sets it from Params::absent, and prediction from the model.
  float absent = 0;

  std::span<const std::int32_t> columns_of(std::size_t row) const {
    return {columns + row_starts[row], columns + row_starts[row + 1]};
  }

  /// The entry's position, or -1.
  constexpr std::int64_t find(std::size_t row, std::size_t column) const {
    const auto wanted = static_cast<std::int32_t>(column);
    std::int64_t first = row_starts[row];
    std::int64_t count = row_starts[row + 1] - first;
    for (; count > 1; count -= count / 2) first += columns[first + count / 2] <= wanted ? count / 2 : 0;
    return count == 1 && columns[first] == wanted ? first : -1;
  }
};

/// A borrowed matrix of samples by features. NaN is a missing value. Strides count elements.
struct MatrixView {
  Elements data = {};
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_stride = columns;
  std::size_t column_stride = 1;
  SparseEntries sparse = {};

  constexpr bool is_sparse() const { return sparse.row_starts != nullptr; }
  /// The values that are stored.
  std::size_t entry_count() const {
    return is_sparse() ? sparse.row_starts[rows] - sparse.row_starts[0] : rows * columns;
  }

  constexpr float operator()(std::size_t row, std::size_t column) const {
    if (!is_sparse()) return data[row * row_stride + column * column_stride];
    const std::int64_t place = sparse.find(row, column);
    return place < 0 ? sparse.absent : data[place];
  }
  MatrixView slice(std::size_t first_row, std::size_t count) const {
    if (!is_sparse()) return {data + first_row * row_stride, count, columns, row_stride, column_stride};
    return {data, count, columns, 0, 0, {sparse.row_starts + first_row, sparse.columns, sparse.absent}};
  }
  /// For a dense matrix.
  MatrixView slice_columns(std::size_t first_column, std::size_t count) const {
    return {data + first_column * column_stride, rows, count, row_stride, column_stride};
  }
};

/// An owned row-major matrix.
struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<float> values = std::vector<float>(rows * columns);

  float& operator()(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  float operator()(std::size_t row, std::size_t column) const { return values[row * columns + column]; }
  std::span<float> row(std::size_t index) { return {values.data() + index * columns, columns}; }
  std::span<const float> row(std::size_t index) const { return {values.data() + index * columns, columns}; }
  operator MatrixView() const { return {values.data(), rows, columns}; }
};

/// Writes all values as floats, row after row.
void copy_rows(MatrixView matrix, float* values);

/// Copies the given rows, in the given order.
Matrix take_rows(MatrixView matrix, std::span<const std::size_t> rows);

/// Copies the given elements, or runs of `width`, in the given order. An absent (empty) column stays absent.
std::vector<float> take_values(std::span<const float> values, std::span<const std::size_t> rows,
                               std::size_t width = 1);
std::vector<std::uint32_t> take_codes(std::span<const std::uint32_t> codes,
                                      std::span<const std::size_t> rows);

}  // namespace tussock
