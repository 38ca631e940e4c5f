#pragma once

#include "cpu/grower.h"
#include "tussock/tree.h"

namespace tussock::cpu {

/// Adds a tree to the training scores of its output. `grown` and `tree` are its two forms. Taking every row
/// from the root spares the last partition, and reaches the rows that were not sampled.
void update_scores(const BinnedData& data, MatrixView features, const GrowingTree& grown, const Tree& tree,
                   float* scores, std::size_t stride, int threads);

}  // namespace tussock::cpu
