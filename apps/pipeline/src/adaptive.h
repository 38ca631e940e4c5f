// The training of a recipe that switches between two models by speed.
#pragma once

#include "tussock/fit.h"

namespace tussock {

/// Trains the full and the partial model on the given rows, and settles the critical speed on them alone.
Model fit_adaptive(const Examples& examples, std::span<const std::size_t> rows, const TrainingPlan& plan,
                   const FitOptions& options);

/// In each row at or below the recipe's critical speed, replaces the full model's prediction by the
/// partial's.
void switch_by_speed(const FittedRecipe& recipe, const Examples& examples, std::span<const std::size_t> rows,
                     const Matrix& partial, Matrix& full);

}  // namespace tussock
