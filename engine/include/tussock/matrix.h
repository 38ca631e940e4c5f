#pragma once

#include <cstddef>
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

/// A borrowed matrix of samples by features. NaN is a missing value. Strides count elements.
struct MatrixView {
  Elements data = {};
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_stride = columns;
  std::size_t column_stride = 1;

  constexpr float operator()(std::size_t row, std::size_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  MatrixView slice(std::size_t first_row, std::size_t count) const {
    return {data + first_row * row_stride, count, columns, row_stride, column_stride};
  }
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

/// Copies the given elements, in the given order. An absent (empty) column stays absent.
std::vector<float> take_values(std::span<const float> values, std::span<const std::size_t> rows);

}  // namespace tussock
