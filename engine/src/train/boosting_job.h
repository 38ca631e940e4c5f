#pragma once

#include "train/backend.h"
#include "train/problem.h"

namespace tussock {

/// Settles what else a back end needs before its first round: cuts, constraints and the settings of growth.
BoostingJob plan_boosting(const Problem& problem, const Params& params, const LossPlan& loss,
                          const std::optional<RowMetric>& metric, int first_round, int threads);

}  // namespace tussock
