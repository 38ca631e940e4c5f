// Prediction on the CPU, from raw feature values.
#pragma once

#include "tussock/matrix.h"
#include "tussock/tree.h"

namespace tussock {

/// Adds each row's leaf, which must be a scalar, to scores[row].
void add_tree(const Tree& tree, MatrixView features, float* scores);

/// Adds the leaf of each of `rows` to that row of `sums`.
void add_tree_to_rows(const Tree& tree, MatrixView features, std::span<const std::uint32_t> rows,
                      Matrix& sums);

Matrix predict_ensemble(const Ensemble& ensemble, MatrixView features, int threads);

}  // namespace tussock
