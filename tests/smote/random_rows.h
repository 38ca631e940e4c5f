#pragma once

#include <hwy/targets.h>

#include <random>

#include "tussock/matrix.h"

namespace tussock::testing {

template <class Distribution = std::normal_distribution<float>>
Matrix random_rows(std::size_t rows, std::size_t columns, Distribution distribution = {}) {
  std::mt19937 generator(rows * 1000 + columns);
  Matrix matrix{rows, columns};
  for (float& value : matrix.values) value = distribution(generator);
  return matrix;
}

/// Calls check(name) once for each instruction set that the build and this CPU share.
template <class Check>
void on_every_target(const Check& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tussock::testing
