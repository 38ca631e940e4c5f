// The passes over rows that come before a tree is grown. Each works on one block of rows.
#pragma once

#include "core/fixed_point.h"
#include "core/sampling.h"

namespace tussock::cpu {

/// compute_gradients() takes rows in runs of this many, so the arrays are padded to a multiple of it.
constexpr std::size_t kGradientRun = 128;

/// One output's derivatives, for the rows from `begin` to `end`.
struct DerivativeBlock {
  const float* gradients;
  const float* hessians;
  std::uint32_t begin;
  std::uint32_t end;
};

void compute_gradients(const GradientArrays& arrays, std::size_t begin, std::size_t end);

/// Raises the peaks to cover the block.
void add_peaks(const DerivativeBlock& block, Magnitudes& magnitudes);

/// Adds the block to the coarse sums, given the peaks of all rows.
void add_coarse_sums(const DerivativeBlock& block, Magnitudes& magnitudes);

/// Writes a bin for each row of the block, at row_bins[row], and returns the total of the sampled ones.
/// Unless all are sampled, it also lists those in `sampled`, and sets Sums::rows to their number.
Sums quantize_rows(const DerivativeBlock& block, BinKind kind, const Quantizer& quantizer,
                   RowSampling sampling, std::uint64_t sampling_key, std::int64_t* row_bins,
                   std::uint32_t* sampled);

}  // namespace tussock::cpu
