// One step down a tree, and the links. Compiled for the host and for devices.
#pragma once

#include "core/losses.h"
#include "tussock/tree.h"

namespace tussock {

/// For a numeric split. It has no branch, since the outcome is as good as random.
TUSSOCK_INLINE bool goes_left(const Node& node, float value) {
  return (static_cast<int>(value < node.value) |
          (static_cast<int>(is_missing(value)) & static_cast<int>(node.missing_left()))) != 0;
}

/// For a categorical split whose sorted `set` has `size` members.
TUSSOCK_INLINE bool category_goes_left(const Node& node, const std::uint32_t* set, std::size_t size,
                                       float value) {
  if (is_missing(value)) return node.missing_left();
  // It halves without a branch, since the way is as good as random.
  while (size > 1) {
    const std::size_t half = size / 2;
    set += static_cast<float>(set[half]) <= value ? half : 0;
    size -= half;
  }
  return size == 0 || static_cast<float>(*set) != value;
}

/// The number of values that apply_link() leaves for each row.
TUSSOCK_INLINE std::size_t linked_outputs(Link link, std::size_t outputs) {
  return link == Link::logistic ? 2 : outputs;
}

/// Turns one row's summed leaves into its prediction, in place.
TUSSOCK_INLINE void apply_link(Link link, float* scores, int outputs, std::size_t trees) {
  switch (link) {
    case Link::identity:
      break;
    case Link::logistic:
      scores[1] = sigmoid(scores[0]);
      scores[0] = sigmoid(-scores[0]);
      break;
    case Link::softmax:
      softmax<1>(scores, scores, 1, outputs);
      break;
    case Link::exponential:
      for (int k = 0; k < outputs; ++k) scores[k] = exponential(scores[k]);
      break;
    case Link::average:
      for (int k = 0; k < outputs; ++k) scores[k] /= static_cast<float>(trees);
      break;
  }
}

}  // namespace tussock
