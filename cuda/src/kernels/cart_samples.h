// A CART node's samples on the device, and the ordering of their categories.
#pragma once

#include "core/cart.h"
#include "kernels/block.h"

namespace tussock::cuda {

/// Arrays with an element for each sample.
struct SampleArrays {
  Span<std::uint32_t> rows;
  Span<float> labels;
  Span<float> weights;
  Span<std::int32_t> codes;
  // In the partition these hold the first three arrays.
  Span<std::int32_t> rounded_weights;
  Span<std::int32_t> rounded_targets;
  Span<float> category_means;

  TUSSOCK_INLINE SampleArrays part(std::size_t first, std::size_t count) const {
    return {rows.part(first, count),
            labels.part(first, count),
            weights.part(first, count),
            codes.part(first, count),
            rounded_weights.part(first, count),
            rounded_targets.part(first, count),
            category_means.part(first, count)};
  }
};

/// Sums a window of categories at a time in shared memory, and gives each sample its category's mean.
template <class Block>
TUSSOCK_DEVICE void find_category_means(Block& block, const SampleArrays& samples, bool regression,
                                        float target_class) {
  const auto rows = static_cast<std::uint32_t>(samples.rows.size);
  const Span<std::int32_t> sums = block.template shared<std::int32_t>(kScratchBytes, 2 * block.threads());
  for (std::uint32_t done = 0;; done += block.threads()) {
    std::uint32_t next = kNone;
    for_each_in_block(block, rows, [&](std::uint32_t at) { next = smaller(next, samples.codes[at] - done); });
    // Codes that are done have wrapped round to the top.
    next = reduce_block(block, next, Smaller());
    if (next >= 1U << 31) return;
    done += next;
    const auto for_each_in_window = [&](const auto& visit) {
      for_each_in_block(block, rows, [&](std::uint32_t at) {
        const std::uint32_t slot = samples.codes[at] - done;
        if (slot < block.threads()) visit(at, sums[2 * slot], sums[2 * slot + 1]);
      });
    };
    for_each_in_block(block, sums.size, [&](std::uint32_t at) { sums[at] = 0; });
    block.sync();
    for_each_in_window([&](std::uint32_t at, std::int32_t& weight, std::int32_t& target) {
      block.atomic_add(weight, samples.rounded_weights[at]);
      block.atomic_add(target, regression                           ? samples.rounded_targets[at]
                               : samples.labels[at] == target_class ? samples.rounded_weights[at]
                                                                    : 0);
    });
    block.sync();
    for_each_in_window([&](std::uint32_t at, std::int32_t weight, std::int32_t target) {
      samples.category_means[at] = category_mean(target, weight);
    });
  }
}

template <class Block>
TUSSOCK_DEVICE void replace_categories_by_levels(Block& block, const SampleArrays& samples,
                                                 const CartSettings& settings, std::uint64_t node_key,
                                                 std::uint32_t feature, bool has_missing) {
  const auto rows = static_cast<std::uint32_t>(samples.rows.size);
  find_category_means(block, samples, settings.impurity == Impurity::variance,
                      samples.labels[sample_with_target_class(node_key, feature, rows)]);
  const auto for_each_present = [&](const auto& visit) {
    for_each_in_block(block, rows, [&](std::uint32_t at) {
      if (!has_missing || samples.codes[at] != 0) visit(samples.codes[at], samples.category_means[at]);
    });
  };
  CategoryOrder order{INFINITY, 0, settings.random_thresholds, node_key, feature};
  for_each_present([&](std::int32_t, float mean) {
    order.lowest_mean = smaller(order.lowest_mean, mean);
    order.highest_mean = larger(order.highest_mean, mean);
  });
  order.lowest_mean = reduce_block(block, order.lowest_mean, Smaller());
  order.highest_mean = reduce_block(block, order.highest_mean, Larger());
  for_each_present(
      [&](std::int32_t& code, float mean) { code = static_cast<std::int32_t>(order.level(mean, code)); });
}

}  // namespace tussock::cuda
