// The losses l(y, score) of the boosting objective, their derivatives g and h, and their links.
#pragma once

#include <cstddef>

#include "core/elementary.h"

namespace tussock {

enum class Loss { squared_error, logistic, softmax };

struct Derivatives {
  float gradient;
  float hessian;
};

constexpr float kLeastHessian = 1e-16F;

TUSSOCK_INLINE float sigmoid(float score) { return 1 / (1 + exponential(-score)); }

/// Probabilities for `Rows` adjacent rows, with class k at offset k * stride in both arrays. The CPU takes
/// many rows, which become SIMD lanes; a GPU thread takes one.
template <int Rows>
TUSSOCK_INLINE void softmax(const float* scores, float* probabilities, std::size_t stride, int classes) {
  float highest[Rows];
  float total[Rows];
  for (int row = 0; row < Rows; ++row) {
    highest[row] = scores[row];
    total[row] = 0;
  }
  for (int k = 1; k < classes; ++k) {
    for (int row = 0; row < Rows; ++row) highest[row] = larger(highest[row], scores[k * stride + row]);
  }
  for (int k = 0; k < classes; ++k) {
    for (int row = 0; row < Rows; ++row) {
      const float odds = exponential(scores[k * stride + row] - highest[row]);
      probabilities[k * stride + row] = odds;
      total[row] += odds;
    }
  }
  for (int k = 0; k < classes; ++k) {
    for (int row = 0; row < Rows; ++row) probabilities[k * stride + row] /= total[row];
  }
}

TUSSOCK_INLINE Derivatives squared_error_derivatives(float score, float target) {
  return {score - target, 1};
}

TUSSOCK_INLINE Derivatives logistic_derivatives(float score, float label) {
  const float probability = sigmoid(score);
  return {probability - label, larger(probability * (1 - probability), kLeastHessian)};
}

/// The factor 2 bounds the full Hessian by a diagonal one, as in XGBoost.
TUSSOCK_INLINE Derivatives softmax_derivatives(float probability, bool is_label) {
  return {probability - (is_label ? 1.0F : 0.0F), larger(2 * probability * (1 - probability), kLeastHessian)};
}

/// The per-row arrays of boosting. Output k of a row is at k * stride + row.
struct GradientArrays {
  Loss loss;
  int outputs;
  std::size_t stride;
  const float* scores;
  const float* labels;
  const float* weights;  ///< Null if all are 1.
  float* gradients;
  float* hessians;
};

/// Weighted g and h, for every output, of the `Rows` rows from `first`.
template <int Rows>
TUSSOCK_INLINE void compute_derivatives(const GradientArrays& arrays, std::size_t first) {
  const float* labels = arrays.labels + first;
  if (arrays.loss == Loss::softmax) {
    softmax<Rows>(arrays.scores + first, arrays.gradients + first, arrays.stride, arrays.outputs);
  }
  for (int k = 0; k < arrays.outputs; ++k) {
    const float* scores = arrays.scores + k * arrays.stride + first;
    float* gradients = arrays.gradients + k * arrays.stride + first;
    float* hessians = arrays.hessians + k * arrays.stride + first;
    const auto store = [=](int row, Derivatives derivatives) {
      gradients[row] = derivatives.gradient;
      hessians[row] = derivatives.hessian;
    };
    switch (arrays.loss) {
      case Loss::squared_error:
        for (int row = 0; row < Rows; ++row) store(row, squared_error_derivatives(scores[row], labels[row]));
        break;
      case Loss::logistic:
        for (int row = 0; row < Rows; ++row) store(row, logistic_derivatives(scores[row], labels[row]));
        break;
      case Loss::softmax:
        for (int row = 0; row < Rows; ++row) {
          store(row, softmax_derivatives(gradients[row], labels[row] == static_cast<float>(k)));
        }
        break;
    }
    if (arrays.weights == nullptr) continue;
    const float* weights = arrays.weights + first;
    for (int row = 0; row < Rows; ++row) {
      store(row, {gradients[row] * weights[row], hessians[row] * weights[row]});
    }
  }
}

}  // namespace tussock
