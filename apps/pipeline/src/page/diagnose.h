// Measures a finished model for the page, so that asking for a page cannot change how it was trained.
#pragma once

#include "tussock/evaluate.h"

namespace tussock {

struct RowsOf {
  const Examples* examples = nullptr;
  std::span<const std::size_t> rows = {};
};

/// `training` may have no rows.
Diagnosis diagnose(const Model& model, const TrainingPlan& plan, RowsOf held_out, RowsOf training);

}  // namespace tussock
