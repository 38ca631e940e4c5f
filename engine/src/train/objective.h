#pragma once

#include "train/backend.h"
#include "train/problem.h"

namespace tussock {

/// Chooses the loss, checks that the labels suit it, and estimates the base scores.
LossPlan plan_loss(const Problem& problem, const Params& params, const CustomObjective& custom, int threads);

}  // namespace tussock
