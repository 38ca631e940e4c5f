#include "column_statistics.h"

#include <Eigen/Core>
#include <cmath>

#include "core/portable.h"
#include "parallel/parallel.h"

namespace tussock::neighbors {
namespace {

using Eigen::ArrayXd;

/// Fixed, and summed in order with columns in the lanes, so that threads and vector width change no bit.
constexpr std::size_t kRowsPerBlock = 256;

struct Sums {
  explicit Sums(std::size_t columns)
      : offsets(ArrayXd::Zero(columns)), squares(ArrayXd::Zero(columns)), missing(ArrayXd::Zero(columns)) {}

  ArrayXd offsets;
  ArrayXd squares;
  ArrayXd missing;
};

/// Sums are taken about a value of each column, so that a small signal on a large offset does not cancel.
ArrayXd first_values(MatrixView matrix) {
  ArrayXd first = ArrayXd::Zero(matrix.columns);
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    std::size_t row = 0;
    while (row < matrix.rows && !std::isfinite(matrix(row, column))) ++row;
    if (row < matrix.rows) first[column] = matrix(row, column);
  }
  return first;
}

Sums sum_block(MatrixView block, const ArrayXd& origin) {
  Sums sums(block.columns);
  std::vector<float> values(block.rows * block.columns);
  copy_rows(block, values.data());
  for (std::size_t row = 0; row < block.rows; ++row) {
    for (std::size_t column = 0; column < block.columns; ++column) {
      const double offset = values[row * block.columns + column] - origin[column];
      const double present = offset == offset ? offset : 0;
      sums.missing[column] += offset == offset ? 0 : 1;
      sums.offsets[column] += present;
      sums.squares[column] += present * present;
    }
  }
  return sums;
}

}  // namespace

ColumnStatistics column_statistics(MatrixView matrix, int threads) {
  const ArrayXd origin = first_values(matrix);
  std::vector<Sums> blocks(ceil_divide(matrix.rows, kRowsPerBlock), Sums(0));
  parallel_blocks(matrix.rows, kRowsPerBlock, threads, [&](std::size_t begin, std::size_t end, int) {
    blocks[begin / kRowsPerBlock] = sum_block(matrix.slice(begin, end - begin), origin);
  });
  Sums total(matrix.columns);
  for (const Sums& block : blocks) {
    total.offsets += block.offsets;
    total.squares += block.squares;
    total.missing += block.missing;
  }
  const ArrayXd counts = (static_cast<double>(matrix.rows) - total.missing).max(1);
  const ArrayXd mean_offsets = total.offsets / counts;
  const ArrayXd means = origin + mean_offsets;
  const ArrayXd deviations = (total.squares / counts - mean_offsets.square()).max(0).sqrt();
  return {{means.begin(), means.end()}, {deviations.begin(), deviations.end()}};
}

}  // namespace tussock::neighbors
