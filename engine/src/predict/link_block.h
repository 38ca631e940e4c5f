#pragma once

#include "predict/routed_trees.h"

namespace tussock {

/// As apply_link(), with a row in each SIMD lane. `sums` is a block in the form of
/// RoutedTrees::add_to_scores(), and is overwritten; the first `rows` rows are written to `predictions`.
void link_block(Link link, float* sums, std::size_t outputs, std::size_t trees, std::size_t rows,
                float* predictions);

}  // namespace tussock
