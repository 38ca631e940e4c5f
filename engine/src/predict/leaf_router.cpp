#include "predict/leaf_router.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/leaf_router.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<std::int8_t, 64>;

HWY_INLINE hn::Vec<Bytes> broadcast(std::uint32_t four_bytes) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Bytes(), static_cast<std::int8_t>(four_bytes));
#else
  return hn::BitCast(Bytes(), hn::Set(hn::Repartition<std::uint32_t, Bytes>(), four_bytes));
#endif
}

/// Each step waits for the last, so several vectors of rows go through them together.
template <std::size_t Vectors>
HWY_INLINE void find_leaves(std::span<const LeafRouter::Step> steps, const std::int8_t* codes,
                            std::size_t stride, std::int8_t* found) {
  const Bytes bytes;
  hn::Vec<Bytes> leaves[Vectors];
  for (auto& leaf : leaves) leaf = hn::Zero(bytes);
  auto to = hn::Zero(bytes);
  for (const LeafRouter::Step& step : steps) {
    const std::int8_t* column = codes + step.column * stride;
    const auto shift = broadcast(step.shift);
    const auto last_left = broadcast(step.last_left);
    const auto from = broadcast(step.from);
    to = hn::Add(to, hn::Set(bytes, 1));
    for (std::size_t at = 0; at < Vectors; ++at) {
      const auto goes_right =
          hn::Gt(hn::Add(hn::LoadU(bytes, column + at * hn::Lanes(bytes)), shift), last_left);
      leaves[at] = hn::IfThenElse(hn::And(goes_right, hn::Eq(leaves[at], from)), to, leaves[at]);
    }
  }
  for (std::size_t at = 0; at < Vectors; ++at) hn::Store(leaves[at], bytes, found + at * hn::Lanes(bytes));
}

HWY_INLINE void add_values(std::span<const float> values, const std::uint8_t* leaves, std::size_t rows,
                           float* HWY_RESTRICT scores) {
  std::size_t row = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const hn::ScalableTag<float> floats;
  const hn::ScalableTag<std::int32_t> words;
  for (; values.size() == LeafRouter::kTableLeaves && row + 16 <= rows; row += 16) {
    const auto leaf =
        hn::PromoteTo(words, hn::Load(hn::Rebind<std::uint8_t, decltype(words)>(), leaves + row));
    const auto among_32 = [&](const float* table) HWY_ATTR {
      return hn::Vec512<float>{
          _mm512_permutex2var_ps(_mm512_loadu_ps(table), leaf.raw, _mm512_loadu_ps(table + 16))};
    };
    const auto is_high = hn::RebindMask(floats, hn::Gt(leaf, hn::Set(words, 31)));
    const auto value = hn::IfThenElse(is_high, among_32(&values[32]), among_32(values.data()));
    hn::StoreU(hn::Add(hn::LoadU(floats, scores + row), value), floats, scores + row);
  }
#endif
  HWY_UNROLL(4)
  for (; row < rows; ++row) scores[row] += values[leaves[row]];
}

void route_rows(std::span<const LeafRouter::Step> steps, std::span<const float> values,
                const std::uint8_t* codes, std::size_t stride, std::size_t rows, float* scores) {
  const std::size_t lanes = hn::Lanes(Bytes());
  HWY_ALIGN std::int8_t leaves[LeafRouter::kGroupRows] = {};
  for (std::size_t first = 0; first < rows; first += 4 * lanes) {
    const auto* group = reinterpret_cast<const std::int8_t*>(codes) + first;
    const std::size_t count = smaller(4 * lanes, rows - first);
    count > 2 * lanes ? find_leaves<4>(steps, group, stride, leaves)
                      : find_leaves<2>(steps, group, stride, leaves);
    add_values(values, reinterpret_cast<const std::uint8_t*>(leaves), count, scores + first);
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(route_rows);

void LeafRouter::add_step(const Test& test, std::uint8_t from) {
  const auto four_times = [](std::uint32_t byte) { return (byte & 0xff) * 0x01010101U; };
  const std::uint32_t shift = 0x80 - test.left_codes.first;
  steps_.push_back(
      {test.column, four_times(shift), four_times(test.left_codes.last + shift), four_times(from)});
}

void LeafRouter::add_to_scores(const std::uint8_t* codes, std::size_t stride, std::size_t rows,
                               float* scores) const {
  HWY_DYNAMIC_DISPATCH(route_rows)(steps_, values_, codes, stride, rows, scores);
}

}  // namespace tussock
#endif
