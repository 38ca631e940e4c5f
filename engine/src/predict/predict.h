// Prediction on the CPU, from raw feature values.
#pragma once

#include "tussock/matrix.h"
#include "tussock/tree.h"

namespace tussock {

/// Adds each row's leaf to its scores. Output k of a row is at scores[k * stride + row].
void add_tree(const Tree& tree, std::size_t outputs, MatrixView features, float* scores, std::size_t stride);

Matrix predict_ensemble(const Ensemble& ensemble, MatrixView features, int threads);

}  // namespace tussock
