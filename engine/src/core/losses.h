// The losses l(y, score) of the boosting objective, their derivatives g and h, and their links.
//
// Where a loss has next to no curvature far from its minimum, Newton's step would run away. Those losses give
// as h the curvature of the parabola that touches them at the score and lies above them everywhere.
#pragma once

#include <cstddef>

#include "core/elementary.h"

namespace tussock {

enum class Loss {
  squared_error,
  logistic,
  softmax,
  absolute_error,
  pseudo_huber,
  quantile,
  poisson,
  gamma,
  tweedie,
  supplied,  ///< The host computes g and h: for ranking, or by the user's function.
};

/// These are smoothed over a width that follows the residuals from round to round.
TUSSOCK_INLINE bool follows_residuals(Loss loss) {
  return loss == Loss::absolute_error || loss == Loss::quantile;
}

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

/// residual / width, kept small enough to square.
TUSSOCK_INLINE float in_widths(float residual, float width) {
  constexpr float kFarthest = 1e18F;
  return smaller(larger(residual / larger(width, 1e-37F), -kFarthest), kFarthest);
}

/// Of width^2 * (sqrt(1 + (residual / width)^2) - 1). Absolute error is this with a narrow width.
TUSSOCK_INLINE Derivatives pseudo_huber_derivatives(float residual, float width) {
  const float distance = in_widths(residual, width);
  const float curvature = 1 / square_root(1 + distance * distance);
  return {width * (distance * curvature), curvature};
}

/// The part of the residuals' scale over which the corner of the quantile loss is rounded off.
constexpr float kQuantileWidth = 0.04F;

/// Of scale * the pinball loss, with |residual| smoothed to width * ln cosh(residual / width).
TUSSOCK_INLINE Derivatives quantile_derivatives(float residual, float quantile, float scale) {
  const float distance = in_widths(residual, kQuantileWidth * scale);
  const float size = magnitude(distance);
  const float decay = exponential(-2 * size);
  const float tanh_over_size = size < 0.05F ? 1 - size * size / 3 : (1 - decay) / ((1 + decay) * size);
  return {0.5F * scale * (tanh_over_size * distance + (1 - 2 * quantile)),
          0.5F / kQuantileWidth * tanh_over_size};
}

/// Of e^score - count * score. `caution` is e^max_delta_step, the most that one step can raise the curvature.
TUSSOCK_INLINE Derivatives poisson_derivatives(float score, float count, float caution) {
  const float mean = exponential(score);
  return {mean - count, mean * caution};
}

/// Of score + amount * e^-score.
TUSSOCK_INLINE Derivatives gamma_derivatives(float score, float amount) {
  const float ratio = amount * exponential(-score);
  return {1 - ratio, larger(ratio, kLeastHessian)};
}

/// Of e^((2 - power) score) / (2 - power) - amount * e^((1 - power) score) / (1 - power).
TUSSOCK_INLINE Derivatives tweedie_derivatives(float score, float amount, float power) {
  const float rising = exponential((2 - power) * score);
  const float falling = amount * exponential((1 - power) * score);
  return {rising - falling, (2 - power) * rising + (power - 1) * falling};
}

/// The per-row arrays of boosting. Output k of a row is at k * stride + row.
struct GradientArrays {
  Loss loss;
  float shape;  ///< Huber's width, Poisson's caution or Tweedie's power.
  int outputs;
  std::size_t stride;
  std::size_t label_stride;  ///< 0 if all outputs have the same label.
  const float* scores;
  const float* labels;
  const float* weights;          ///< Null if all are 1.
  const float* quantiles;        ///< By output.
  const float* residual_scales;  ///< By output, from residual_scale().
  float* gradients;
  float* hessians;
};

/// A row's part of the sum that residual_scale() takes.
TUSSOCK_INLINE float root_residual(const GradientArrays& arrays, int output, std::size_t row) {
  const float residual =
      arrays.scores[output * arrays.stride + row] - arrays.labels[output * arrays.label_stride + row];
  return square_root(magnitude(residual)) * (arrays.weights == nullptr ? 1 : arrays.weights[row]);
}

/// A typical |residual|. Averaging roots keeps outliers from setting it.
TUSSOCK_INLINE float residual_scale(double root_residuals, double total_weight) {
  const double mean_root = root_residuals / total_weight;
  return static_cast<float>(mean_root * mean_root);
}

/// Weighted g and h, for every output, of the `Rows` rows from `first`.
template <int Rows>
TUSSOCK_INLINE void compute_derivatives(const GradientArrays& arrays, std::size_t first) {
  if (arrays.loss == Loss::softmax) {
    softmax<Rows>(arrays.scores + first, arrays.gradients + first, arrays.stride, arrays.outputs);
  }
  for (int k = 0; k < arrays.outputs; ++k) {
    const float* labels = arrays.labels + k * arrays.label_stride + first;
    const float* scores = arrays.scores + k * arrays.stride + first;
    float* gradients = arrays.gradients + k * arrays.stride + first;
    float* hessians = arrays.hessians + k * arrays.stride + first;
    const float shape = follows_residuals(arrays.loss) ? arrays.residual_scales[k] : arrays.shape;
    const float quantile = arrays.loss == Loss::quantile ? arrays.quantiles[k] : 0;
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
      case Loss::absolute_error:
      case Loss::pseudo_huber:
        for (int row = 0; row < Rows; ++row)
          store(row, pseudo_huber_derivatives(scores[row] - labels[row], shape));
        break;
      case Loss::quantile:
        for (int row = 0; row < Rows; ++row)
          store(row, quantile_derivatives(scores[row] - labels[row], quantile, shape));
        break;
      case Loss::poisson:
        for (int row = 0; row < Rows; ++row) store(row, poisson_derivatives(scores[row], labels[row], shape));
        break;
      case Loss::gamma:
        for (int row = 0; row < Rows; ++row) store(row, gamma_derivatives(scores[row], labels[row]));
        break;
      case Loss::tweedie:
        for (int row = 0; row < Rows; ++row) store(row, tweedie_derivatives(scores[row], labels[row], shape));
        break;
      case Loss::supplied:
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
