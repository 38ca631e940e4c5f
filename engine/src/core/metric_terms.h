// One row's contribution to a validation metric.
#pragma once

#include "core/losses.h"

namespace tussock {

enum class MetricTerm { squared_error, absolute_error, log_loss, misclassified };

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

/// `scores` points at the row's first output. The result is a double because a square can outgrow float.
TUSSOCK_INLINE double metric_term(MetricTerm term, const float* scores, std::size_t stride, int outputs,
                                  float label) {
  const double error = scores[0] - label;
  switch (term) {
    case MetricTerm::squared_error:
      return error * error;
    case MetricTerm::absolute_error:
      return magnitude(error);
    case MetricTerm::log_loss:
      return log_loss_term(scores, stride, outputs, static_cast<int>(label));
    case MetricTerm::misclassified:
      return predicted_class(scores, stride, outputs) == static_cast<int>(label) ? 0 : 1;
  }
  return 0;
}

}  // namespace tussock
