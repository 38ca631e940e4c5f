#include "z_scores.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/elementary.h"

namespace tussock {

ZScores::ZScores(const Matrix& features) : means_(features.columns), deviations_(features.columns) {
  const auto rows = static_cast<double>(features.rows);
  for (std::size_t row = 0; row < features.rows; ++row) {
    for (std::size_t column = 0; column < features.columns; ++column) means_[column] += features(row, column);
  }
  for (double& mean : means_) mean /= rows;
  for (std::size_t row = 0; row < features.rows; ++row) {
    for (std::size_t column = 0; column < features.columns; ++column) {
      const double deviation = features(row, column) - means_[column];
      deviations_[column] += deviation * deviation;
    }
  }
  for (double& deviation : deviations_) deviation = deviation > 0 ? std::sqrt(deviation / rows) : 1;
}

Matrix ZScores::apply(MatrixView features) const {
  Matrix scores{features.rows, means_.size()};
  for (std::size_t row = 0; row < scores.rows; ++row) {
    for (std::size_t column = 0; column < scores.columns; ++column)
      scores(row, column) = score(column, features(row, column));
  }
  return scores;
}

void ZScores::fold_into(Ensemble& ensemble) const {
  for (Tree& tree : ensemble.trees) {
    for (Node& node : tree.nodes) {
      if (node.is_leaf()) continue;
      // Inverting the formula would round. Bisection finds the very first float that goes right.
      std::int32_t low = order_key(std::numeric_limits<float>::lowest());
      std::int32_t high = order_key(std::numeric_limits<float>::max());
      while (low < high) {
        const std::int32_t middle = std::midpoint(low, high);
        if (score(node.index(), key_value(middle)) < node.value) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      node.value = key_value(low);
    }
  }
}

}  // namespace tussock
