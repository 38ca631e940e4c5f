#pragma once

#include "train/backend.h"
#include "train/problem.h"

namespace tussock {

/// Gradient boosting: each round fits one tree for each output to the derivatives of the loss so far.
Ensemble boost(Problem& problem, const Params& params, const TrainOptions& options, const Backend& backend);

}  // namespace tussock
