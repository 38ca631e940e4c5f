// Plain loops over the scalar mathematics of core/, which the compiler vectorises once for each target.
#include "cpu/gradients.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/gradients.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

void compute_gradients(const GradientArrays& arrays, std::size_t begin, std::size_t end) {
  const GradientArrays local = arrays;
  for (std::size_t row = begin; row < end; row += kGradientRun) compute_derivatives<kGradientRun>(local, row);
}

std::uint32_t peak(const float* values, std::size_t count) {
  std::uint32_t highest = 0;
  for (std::size_t at = 0; at < count; ++at) highest = larger(highest, peak_bits(values[at]));
  return highest;
}

std::uint64_t coarse_sum(const float* values, std::size_t count, float factor) {
  std::uint64_t sum = 0;
  // A run's terms are at most 2^23 each, so they fit 32-bit lanes.
  for (std::size_t first = 0; first < count; first += 256) {
    std::uint32_t run_sum = 0;
    for (std::size_t at = first; at < smaller(first + 256, count); ++at)
      run_sum += coarse_magnitude(values[at], factor);
    sum += run_sum;
  }
  return sum;
}

template <class BinType>
Sums quantize_as(DerivativeBlock block, Quantizer quantizer, RowSampling sampling, std::uint64_t sampling_key,
                 BinType* HWY_RESTRICT bins, std::uint32_t* HWY_RESTRICT sampled) {
  const std::size_t count = block.end - block.begin;
  const float* gradients = block.gradients + block.begin;
  const float* hessians = block.hessians + block.begin;
  BinType total = {};
  std::uint32_t row = block.begin;
  for (std::size_t at = 0; at < count; ++at, ++row) {
    const auto bin = quantizer.quantize<BinType>({gradients[at], hessians[at]}, row);
    for (int word = 0; word < BinType::kWords; ++word) {
      bins[block.begin + at].words[word] = bin.words[word];
      total.words[word] += bin.words[word];
    }
  }
  if (sampling.keeps_all()) return {total.gradient(), total.hessian(), static_cast<std::int64_t>(count)};

  // The draws vectorise and the packing does not, so they are separate loops.
  for (std::uint32_t at = 0; at < count; ++at)
    sampled[at] = sampling.keeps(sampling_key, quantizer.first_row + block.begin + at) ? 1 : 0;
  std::uint32_t kept = 0;
  for (std::uint32_t at = 0; at < count; ++at) {
    const std::uint32_t keeps = sampled[at];
    sampled[kept] = block.begin + at;
    kept += keeps;
  }
  total = {};
  for (std::uint32_t at = 0; at < kept; ++at) {
    for (int word = 0; word < BinType::kWords; ++word) total.words[word] += bins[sampled[at]].words[word];
  }
  return {total.gradient(), total.hessian(), kept};
}

Sums quantize_rows(const DerivativeBlock& block, BinKind kind, const Quantizer& quantizer,
                   RowSampling sampling, std::uint64_t sampling_key, std::int64_t* row_bins,
                   std::uint32_t* sampled) {
  return with_bin_type(kind, [&]<class BinType>(BinType) {
    return quantize_as(block, quantizer, sampling, sampling_key, reinterpret_cast<BinType*>(row_bins),
                       sampled);
  });
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(compute_gradients);
HWY_EXPORT(peak);
HWY_EXPORT(coarse_sum);
HWY_EXPORT(quantize_rows);

void compute_gradients(const GradientArrays& arrays, std::size_t begin, std::size_t end) {
  HWY_DYNAMIC_DISPATCH(compute_gradients)(arrays, begin, end);
}

void add_peaks(const DerivativeBlock& block, Magnitudes& magnitudes) {
  const auto raise = [&](std::uint32_t& highest, const float* values) {
    highest = larger(highest, HWY_DYNAMIC_DISPATCH(peak)(values + block.begin, block.end - block.begin));
  };
  raise(magnitudes.gradient_peak, block.gradients);
  raise(magnitudes.hessian_peak, block.hessians);
}

void add_coarse_sums(const DerivativeBlock& block, Magnitudes& magnitudes) {
  const auto sum = [&](std::uint32_t highest, const float* values) {
    const float factor = float_power_of_two(coarse_exponent(highest));
    return HWY_DYNAMIC_DISPATCH(coarse_sum)(values + block.begin, block.end - block.begin, factor);
  };
  magnitudes.gradient_sum += sum(magnitudes.gradient_peak, block.gradients);
  magnitudes.hessian_sum += sum(magnitudes.hessian_peak, block.hessians);
}

Sums quantize_rows(const DerivativeBlock& block, BinKind kind, const Quantizer& quantizer,
                   RowSampling sampling, std::uint64_t sampling_key, std::int64_t* row_bins,
                   std::uint32_t* sampled) {
  return HWY_DYNAMIC_DISPATCH(quantize_rows)(block, kind, quantizer, sampling, sampling_key, row_bins,
                                             sampled);
}

}  // namespace tussock::cpu
#endif
