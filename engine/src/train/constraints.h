#pragma once

#include <vector>

#include "core/constraints.h"
#include "tussock/schema.h"

namespace tussock {

/// A rule for each feature from the monotone and interaction constraints; none if there is no constraint.
std::vector<FeatureRule> read_constraints(const Params& params, const Schema& schema);

}  // namespace tussock
