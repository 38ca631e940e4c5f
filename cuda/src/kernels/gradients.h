// The passes over rows that come before trees are grown.
#pragma once

#include "kernels/bucket_sum.h"
#include "kernels/growth_state.h"

namespace tussock::cuda {

struct SumResiduals {
  static constexpr const char* kName = "residuals";
  GradientArrays arrays;
  Span<std::int64_t> buckets;  ///< By output. All zero between rounds.

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const TreeShare share(block, arrays.outputs);
    BucketSum sum(block);
    for (std::uint32_t row = share.first_row; row < arrays.stride; row += share.step)
      sum.add(root_residual(arrays, share.tree, row));
    sum.flush(buckets.nth(share.tree, ExactSum::kBuckets));
  }
};

struct ScaleResiduals {
  static constexpr const char* kName = "residual scales";
  Span<std::int64_t> buckets;
  double total_weight;
  Span<float> scales;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_in_grid(block, scales.size, [&](std::size_t output) {
      const Span<std::int64_t> sum = buckets.nth(output, ExactSum::kBuckets);
      scales[output] = residual_scale(ExactSum::value_of(sum.data), total_weight);
      for (std::size_t bucket = 0; bucket < sum.size; ++bucket) sum[bucket] = 0;
    });
  }
};

/// Counts the round, clears its report, and computes g and h for every output.
struct StartRound {
  static constexpr const char* kName = "gradients";
  Growth growth;
  Span<std::int64_t> metric_buckets;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    for_each_in_grid(block, 1, [&](std::size_t) { ++growth.round[0]; });
    for_each_in_grid(block, growth.reports.size, [&](std::size_t output) { growth.reports[output] = {}; });
    for_each_in_grid(block, metric_buckets.size, [&](std::size_t bucket) { metric_buckets[bucket] = 0; });
    for_each_in_grid(block, growth.sizes.rows,
                     [&](std::size_t row) { compute_derivatives<1>(growth.arrays, row); });
  }
};

TUSSOCK_DEVICE Derivatives derivatives_of(const Growth& growth, std::uint32_t tree, std::uint32_t row) {
  const std::size_t at = (growth.first_output + tree) * growth.arrays.stride + row;
  return {growth.arrays.gradients[at], growth.arrays.hessians[at]};
}

/// Also clears what the last batch left.
struct FindPeaks {
  static constexpr const char* kName = "peaks";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const Span<std::uint32_t> spare = growth.spare_histograms;
    for_each_in_grid(block, 1, [&](std::size_t) {
      growth.counters[0] = {.spare_histograms = static_cast<std::int32_t>(spare.size)};
    });
    for_each_in_grid(block, spare.size, [&](std::size_t at) { spare[at] = static_cast<std::uint32_t>(at); });
    for_each_in_grid(block, growth.batch, [&](std::size_t tree) { growth.trees[tree].root = {}; });

    const TreeShare share(block, growth.batch);
    std::uint32_t gradient = 0;
    std::uint32_t hessian = 0;
    for (std::uint32_t row = share.first_row; row < growth.sizes.rows; row += share.step) {
      const Derivatives derivatives = derivatives_of(growth, share.tree, row);
      gradient = larger(gradient, peak_bits(derivatives.gradient));
      hessian = larger(hessian, peak_bits(derivatives.hessian));
    }
    gradient = reduce_block(block, gradient, Larger());
    hessian = reduce_block(block, hessian, Larger());
    if (block.thread() != 0) return;
    block.atomic_max(growth.report(share.tree).magnitudes.gradient_peak, gradient);
    block.atomic_max(growth.report(share.tree).magnitudes.hessian_peak, hessian);
  }
};

struct SumMagnitudes {
  static constexpr const char* kName = "magnitudes";
  Growth growth;

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const TreeShare share(block, growth.batch);
    Magnitudes& magnitudes = growth.report(share.tree).magnitudes;
    if (has_diverged(magnitudes)) return;
    const float gradient_factor = float_power_of_two(coarse_exponent(magnitudes.gradient_peak));
    const float hessian_factor = float_power_of_two(coarse_exponent(magnitudes.hessian_peak));
    Sums sums;
    for (std::uint32_t row = share.first_row; row < growth.sizes.rows; row += share.step) {
      const Derivatives derivatives = derivatives_of(growth, share.tree, row);
      sums.gradient += coarse_magnitude(derivatives.gradient, gradient_factor);
      sums.hessian += coarse_magnitude(derivatives.hessian, hessian_factor);
    }
    sums = reduce_block(block, sums, Add());
    if (block.thread() != 0) return;
    block.atomic_add(magnitudes.gradient_sum, static_cast<std::uint64_t>(sums.gradient));
    block.atomic_add(magnitudes.hessian_sum, static_cast<std::uint64_t>(sums.hessian));
  }
};

/// Rounds each sampled row to a bin, lists the row, and sums the root. A diverged tree is left with no rows.
struct QuantizeRows {
  static constexpr const char* kName = "quantise";
  Growth growth;

  TUSSOCK_DEVICE Sums store_bin(std::uint32_t tree, std::uint32_t row, const Quantizer& quantizer,
                                bool wide) const {
    const Derivatives derivatives = derivatives_of(growth, tree, row);
    const Span<std::int64_t> words = growth.row_bins(tree);
    if (wide) {
      const auto bin = quantizer.quantize<Bin<true, false>>(derivatives, row);
      words[2 * std::size_t{row}] = bin.words[0];
      words[2 * std::size_t{row} + 1] = bin.words[1];
      return bin.sums();
    }
    const auto bin = quantizer.quantize<Bin<false, false>>(derivatives, row);
    words[row] = bin.words[0];
    return bin.sums();
  }

  /// Where this lane's row goes in the root's list, if it is kept.
  template <class Block>
  static TUSSOCK_DEVICE std::uint32_t claim_place(Block& block, std::int64_t& listed, bool kept) {
    const std::uint32_t keepers = block.ballot(kept);
    std::uint32_t first = 0;
    if (lane_of(block) == 0) first = block.atomic_add(listed, std::int64_t{count_bits(keepers)});
    return block.shuffle(first, 0) + lanes_before(keepers, lane_of(block));
  }

  template <class Block>
  TUSSOCK_DEVICE void operator()(Block& block) const {
    const TreeShare share(block, growth.batch);
    if (has_diverged(growth.report(share.tree).magnitudes)) return;
    const Scale scale = growth.scale(share.tree);
    const std::uint64_t key = growth.key_of_tree(share.tree);
    const Quantizer quantizer = make_quantizer(scale, key_for(key, Draw::rounding), growth.sizes.first_row);
    const RowSampling sampling = growth.settings.rows;
    Sums& root = growth.trees[share.tree].root;
    Sums sums;
    for (std::uint32_t row = share.first_row; row - lane_of(block) < growth.sizes.rows; row += share.step) {
      const bool kept =
          row < growth.sizes.rows && sampling.keeps(key_for(key, Draw::rows), growth.sizes.first_row + row);
      const std::uint32_t place = sampling.keeps_all() ? row : claim_place(block, root.rows, kept);
      if (!kept) continue;
      growth.rows(share.tree, 0)[place] = row;
      sums = sums + store_bin(share.tree, row, quantizer, scale.wide);
    }
    sums = reduce_block(block, sums, Add());
    if (block.thread() != 0) return;
    block.atomic_add(root.gradient, sums.gradient);
    block.atomic_add(root.hessian, sums.hessian);
    if (sampling.keeps_all() && share.first_row == 0) root.rows = growth.sizes.rows;
  }
};

}  // namespace tussock::cuda
