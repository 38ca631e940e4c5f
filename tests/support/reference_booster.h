#pragma once

#include "support/synthetic.h"

namespace tussock::testing {

/// Depth-wise boosting written straight from the equations, in double, trying every threshold on every row.
/// It shares only the cuts with the engine. Returns the final training scores, row by row.
std::vector<std::vector<double>> reference_scores(const Rows& rows, int classes, const Params& params);

}  // namespace tussock::testing
