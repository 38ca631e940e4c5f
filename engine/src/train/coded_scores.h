// Adds small trees to the scores of rows that are coded by the cuts on which the trees were grown.
#pragma once

#include <optional>

#include "data/coded_columns.h"
#include "tussock/tree.h"

namespace tussock {

/// Cuts whose codes tell these other rows' way down a tree: training's, with a bin added for missing values
/// that it never saw. There are none if codes would not fit a byte, or a value is no category.
std::optional<Cuts> cuts_for_other_rows(MatrixView features, Cuts cuts, int threads);

/// Returns false, having done nothing, if the tree is too large or the codes are long.
bool add_by_codes(const Tree& tree, const CodedColumns& columns, const Cuts& cuts, float* scores,
                  int threads);

}  // namespace tussock
