// One row's contribution to a validation metric.
#pragma once

#include "core/losses.h"
#include "tussock/params.h"

namespace tussock {

/// -ln p(label) = ln sum_k e^(score_k - score_label), where a single score stands for the pair (0, score).
TUSSOCK_INLINE float log_loss_term(const float* scores, std::size_t stride, int outputs, int label) {
  if (outputs == 1) {
    const float against = label == 1 ? -scores[0] : scores[0];
    return larger(against, 0.0F) + logarithm(1 + exponential(-magnitude(against)));
  }
  float highest = scores[0];
  for (int k = 1; k < outputs; ++k) highest = larger(highest, scores[k * stride]);
  float total = 0;
  for (int k = 0; k < outputs; ++k) total += exponential(scores[k * stride] - highest);
  return (highest - scores[label * stride]) + logarithm(total);
}

TUSSOCK_INLINE int predicted_class(const float* scores, std::size_t stride, int outputs) {
  if (outputs == 1) return scores[0] > 0 ? 1 : 0;
  int best = 0;
  for (int k = 1; k < outputs; ++k) best = scores[k * stride] > scores[best * stride] ? k : best;
  return best;
}

/// A metric that is a weighted mean over rows, or for rmse the root of one.
struct RowMetric {
  Metric kind = Metric::rmse;
  bool exponential_link = false;
  float shape = 0;  ///< Huber's width or Tweedie's power.
  int outputs = 1;
  int targets = 1;
  const float* quantiles = nullptr;  ///< By output.

  /// The result is a double because a square can outgrow float.
  TUSSOCK_INLINE double amount_term(float score, float label, int output) const {
    const float prediction = exponential_link ? exponential(score) : score;
    const double error = prediction - label;
    switch (kind) {
      case Metric::mae:
        return magnitude(error);
      case Metric::pseudo_huber: {
        const float distance = in_widths(prediction - label, shape);
        return error * error / (1 + square_root(1 + distance * distance));
      }
      case Metric::quantile:
        return error * ((error > 0 ? 1.0F : 0.0F) - quantiles[output]);
      case Metric::poisson:
        return prediction - double{label} * score;
      case Metric::gamma_deviance:
        return 2 * (double{label} / prediction - 1 + (score - logarithm(larger(label, 1e-37F))));
      case Metric::tweedie:
        return exponential((2 - shape) * score) / (2 - shape) +
               double{label} * exponential((1 - shape) * score) / (shape - 1);
      default:
        return error * error;
    }
  }

  /// `scores` points at the row's first output, and `labels` at its targets.
  TUSSOCK_INLINE double term(const float* scores, std::size_t stride, const float* labels) const {
    if (kind == Metric::log_loss) return log_loss_term(scores, stride, outputs, static_cast<int>(labels[0]));
    if (kind == Metric::error)
      return predicted_class(scores, stride, outputs) == static_cast<int>(labels[0]) ? 0 : 1;
    double sum = 0;
    for (int k = 0; k < outputs; ++k) sum += amount_term(scores[k * stride], labels[targets > 1 ? k : 0], k);
    return sum / outputs;
  }
};

}  // namespace tussock
