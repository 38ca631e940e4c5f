#pragma once

#include "train/backend.h"

namespace tussock {

/// The derivatives of a ranking objective, for the queries in data.groups. The data outlives the result.
SuppliedObjective lambda_mart(const Dataset& data, const Params& params, int threads);

}  // namespace tussock
