// Adds small trees to the scores of rows that are coded by the cuts on which the trees were grown.
#pragma once

#include "data/coded_columns.h"
#include "tussock/tree.h"

namespace tussock {

/// Whether the codes of these other rows tell their way down a tree. A missing value that training never saw,
/// or a value that is no category, has no code.
bool codes_suffice(MatrixView features, const Cuts& cuts, int threads);

/// Returns false, having done nothing, if the tree is too large or the codes are long.
bool add_by_codes(const Tree& tree, const CodedColumns& columns, const Cuts& cuts, float* scores,
                  int threads);

}  // namespace tussock
