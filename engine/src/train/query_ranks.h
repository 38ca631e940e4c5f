// What ranking's objectives and metrics share.
#pragma once

#include <span>
#include <vector>

#include "core/elementary.h"

namespace tussock {

/// Above this, the gain is no longer a whole number that sums exactly.
constexpr float kHighestRelevance = 31;

TUSSOCK_INLINE float relevance_gain(float relevance) {
  return float_power_of_two(static_cast<int>(relevance)) - 1;
}

/// 1 / log2(2 + rank), for ranks from 0.
TUSSOCK_INLINE float rank_discount(std::size_t rank) {
  return logarithm(2) / logarithm(static_cast<float>(rank + 2));
}

/// Throws a data Error unless each is a whole number from 0 to kHighestRelevance.
void check_relevance(std::span<const float> relevance);

/// Puts `rows` in `ranked`, highest value first. Equal values keep their order.
void rank_rows(const float* values, std::span<const std::uint32_t> rows, std::vector<std::uint32_t>& ranked);

/// The discounted gain of the first `depth` of the rows.
double discounted_gain(const float* relevance, std::span<const std::uint32_t> ranked, std::size_t depth);

}  // namespace tussock
