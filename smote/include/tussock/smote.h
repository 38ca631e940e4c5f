// SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002): a synthetic row lies at a random point between a row of
// a small class and one of that row's k nearest neighbours in the same class.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tussock/error.h"
#include "tussock/matrix.h"
#include "tussock/schema.h"

namespace tussock {

struct SmoteOptions {
  int k_neighbors = 5;
  /// Every class is raised to this fraction of the largest, rounded to nearest. Above 0 and at most 1.
  double ratio = 1;
  /// Measures distance in standard deviations of each column, so that units do not matter. False measures it
  /// on the raw values.
  bool standardize = true;
  std::int64_t seed = 42;
  int threads = 0;  ///< 0 uses every CPU that the process may.
  /// If not empty, the new rows are written at its start instead of into SyntheticRows::features.
  std::span<float> room = {};
};

/// New rows only, class by class.
struct SyntheticRows {
  Matrix features = {};
  std::vector<float> labels = {};
  /// The input row that each was made from, whose weight and group it should take.
  std::vector<std::size_t> sources = {};
};

/// Makes the rows that balance the classes. The result does not depend on threads or instruction set.
///
/// Labels are positions in schema.classes; a class without rows stays so. schema.features may be empty if
/// all are numeric. A categorical value is the commonest among the source's neighbours. A numeric value is
/// missing where the source's is, and is the source's where the neighbour's is missing. A class of k rows or
/// fewer uses a smaller k, and a class of one row is copied; both are noted by name.
///
/// Throws Error for bad options, for a schema without classes, and for infinite features.
SyntheticRows smote(MatrixView features, std::span<const float> labels, const Schema& schema,
                    const SmoteOptions& options = {}, const NoteSink& notes = {});

}  // namespace tussock
