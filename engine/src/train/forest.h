#pragma once

#include "train/backend.h"
#include "train/problem.h"

namespace tussock {

/// A random forest: CART trees, each grown on its own draw of rows with fresh features drawn at each node.
Ensemble grow_forest(Problem& problem, const Params& params, const TrainOptions& options,
                     const Backend& backend);

/// See TrainOptions::out_of_bag. `given` is the caller's matrix, with its rows of weight 0.
Matrix predict_out_of_bag(const Ensemble& forest, const Problem& problem, const Params& params,
                          MatrixView given);

}  // namespace tussock
