#pragma once

#include "tussock/schema.h"
#include "tussock/tree.h"

namespace tussock {

/// Throws a data Error unless every walk through every tree stays in range and ends at a finite leaf.
void validate_ensemble(const Ensemble& ensemble, const Schema& schema);

}  // namespace tussock
