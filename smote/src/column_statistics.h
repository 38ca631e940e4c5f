#pragma once

#include <vector>

#include "tussock/matrix.h"

namespace tussock::neighbors {

/// By column, over the values that are not missing. Both are 0 if all are missing, and the mean is not finite
/// if a value is infinite.
struct ColumnStatistics {
  std::vector<double> means;
  std::vector<double> deviations;  ///< Of the population; exactly 0 for a constant column.
};

ColumnStatistics column_statistics(MatrixView matrix, int threads);

}  // namespace tussock::neighbors
