#pragma once

#include <vector>

#include "tussock/matrix.h"
#include "tussock/tree.h"

namespace tussock {

/// Scales each column to mean 0 and deviation 1 over the rows it was made from. A flat column is only
/// shifted.
class ZScores {
 public:
  explicit ZScores(const Matrix& features);

  /// Leaves out any further columns.
  Matrix apply(MatrixView features) const;

  /// Moves the thresholds of trees that were grown on z-scores, so that every unscaled value goes the way its
  /// z-score would. No caller or export of the model can then forget the scaling.
  void fold_into(Ensemble& ensemble) const;

 private:
  float score(std::size_t column, float value) const {
    return static_cast<float>((value - means_[column]) / deviations_[column]);
  }

  std::vector<double> means_;
  std::vector<double> deviations_;
};

}  // namespace tussock
