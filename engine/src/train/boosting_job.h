#pragma once

#include "train/backend.h"
#include "train/problem.h"

namespace tussock {

/// Settles everything that boosting needs before its first round: loss, metric, base scores and cuts.
BoostingJob plan_boosting(const Problem& problem, const Params& params);

}  // namespace tussock
