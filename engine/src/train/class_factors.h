#pragma once

#include "train/problem.h"

namespace tussock {

/// The factor that class_weight and scale_pos_weight put on each class's weights. Empty if neither is set.
std::vector<double> class_factors(const Problem& problem, const Params& params);

}  // namespace tussock
