#include "predict/link_block.h"

#include "predict/walk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/link_block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

void link_block(Link link, float* HWY_RESTRICT sums, std::size_t outputs, std::size_t trees, std::size_t rows,
                float* HWY_RESTRICT predictions) {
  constexpr std::size_t kStride = RoutedTrees::kBlockRows;
  constexpr int kRun = 64;
  if (link == Link::logistic) {
    for (std::size_t row = 0; row < rows; ++row) {
      predictions[2 * row] = sums[row];
      apply_link(Link::logistic, predictions + 2 * row, 1, trees);
    }
    return;
  }
  for (std::size_t row = 0; link == Link::softmax && row < rows; row += kRun) {
    softmax<kRun>(sums + row, sums + row, kStride, static_cast<int>(outputs));
  }
  if (link != Link::softmax) apply_link(link, sums, static_cast<int>(outputs * kStride), trees);
  for (std::size_t k = 0; k < outputs; ++k) {
    for (std::size_t row = 0; row < rows; ++row) predictions[row * outputs + k] = sums[k * kStride + row];
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(link_block);

void link_block(Link link, float* sums, std::size_t outputs, std::size_t trees, std::size_t rows,
                float* predictions) {
  HWY_DYNAMIC_DISPATCH(link_block)(link, sums, outputs, trees, rows, predictions);
}

}  // namespace tussock
#endif
