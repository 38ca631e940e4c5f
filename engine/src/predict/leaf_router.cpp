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

HWY_INLINE hn::Mask<Bytes> is_in_set(const LeafRouter::CodeSet& set, hn::Vec<Bytes> codes) {
#if HWY_TARGET == HWY_SCALAR
  const auto code = static_cast<std::uint8_t>(hn::GetLane(codes));
  return hn::FirstN(Bytes(), set.bytes[code / 8] >> code % 8 & 1);
#else
  alignas(16) static constexpr std::uint8_t kBits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const Bytes bytes;
  const auto look_up = [&](const std::uint8_t* table, hn::Vec<Bytes> places) HWY_ATTR {
    return hn::TableLookupBytes(hn::LoadDup128(bytes, reinterpret_cast<const std::int8_t*>(table)), places);
  };
  const auto in_pairs = hn::BitCast(hn::Repartition<std::uint16_t, Bytes>(), codes);
  const auto place = hn::And(hn::BitCast(bytes, hn::ShiftRight<3>(in_pairs)), hn::Set(bytes, 15));
  const auto byte = hn::IfThenElse(hn::Lt(codes, hn::Zero(bytes)), look_up(set.bytes + 16, place),
                                   look_up(set.bytes, place));
  return hn::TestBit(byte, look_up(kBits, hn::And(codes, hn::Set(bytes, 7))));
#endif
}

/// Each step waits for the last, so several vectors of rows go through them together.
template <std::size_t Vectors>
void find_leaves(std::span<const LeafRouter::Step> steps, const LeafRouter::CodeSet* sets,
                 const std::int8_t* codes, std::size_t stride, std::int8_t* found) {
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
    const auto move_if = [&](const auto& goes_right) HWY_ATTR {
      for (std::size_t at = 0; at < Vectors; ++at) {
        const auto moves =
            hn::And(goes_right(hn::LoadU(bytes, column + at * hn::Lanes(bytes))), hn::Eq(leaves[at], from));
        leaves[at] = hn::IfThenElse(moves, to, leaves[at]);
      }
    };
    if (HWY_LIKELY(step.set == 0)) {
      move_if([&](hn::Vec<Bytes> code) HWY_ATTR { return hn::Gt(hn::Add(code, shift), last_left); });
    } else {
      move_if([&](hn::Vec<Bytes> code) HWY_ATTR { return is_in_set(sets[step.set - 1], code); });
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
  for (; row + 16 <= rows; row += 16) {
    const auto leaf =
        hn::PromoteTo(words, hn::Load(hn::Rebind<std::uint8_t, decltype(words)>(), leaves + row));
    const auto among_32 = [&](const float* table) HWY_ATTR {
      return hn::Vec512<float>{
          _mm512_permutex2var_ps(_mm512_loadu_ps(table), leaf.raw, _mm512_loadu_ps(table + 16))};
    };
    const auto from = [&](std::size_t first) HWY_ATTR {
      return hn::RebindMask(floats, hn::Gt(leaf, hn::Set(words, first - 1)));
    };
    auto value = hn::IfThenElse(from(32), among_32(&values[32]), among_32(values.data()));
    for (std::size_t first = LeafRouter::kTableLeaves; first < values.size(); first += 32) {
      value = hn::IfThenElse(from(first), among_32(&values[first]), value);
    }
    hn::StoreU(hn::Add(hn::LoadU(floats, scores + row), value), floats, scores + row);
  }
#endif
  HWY_UNROLL(4)
  for (; row < rows; ++row) scores[row] += values[leaves[row]];
}

void route_rows(std::span<const LeafRouter::Step> steps, const LeafRouter::CodeSet* sets,
                std::span<const float> values, std::size_t table_size, const std::uint8_t* codes,
                std::size_t stride, std::size_t rows, float* scores) {
  constexpr std::size_t kLaneCount = hn::MaxLanes(Bytes());
  constexpr std::size_t kVectors = HWY_MIN(8, LeafRouter::kGroupRows / kLaneCount);
  HWY_ALIGN std::int8_t leaves[LeafRouter::kGroupRows] = {};
  for (std::size_t first = 0; first < rows; first += kVectors * kLaneCount) {
    const auto* group = reinterpret_cast<const std::int8_t*>(codes) + first;
    const std::size_t count = smaller(kVectors * kLaneCount, rows - first);
    const auto find = count > 4 * kLaneCount   ? find_leaves<kVectors>
                      : count > 2 * kLaneCount ? find_leaves<4>
                                               : find_leaves<2>;
    find(steps, sets, group, stride, leaves);
    for (std::size_t k = 0; k * table_size < values.size(); ++k) {
      add_values(values.subspan(k * table_size, table_size), reinterpret_cast<const std::uint8_t*>(leaves),
                 count, scores + k * LeafRouter::kGroupRows + first);
    }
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
  if (test.right_codes) {
    CodeSet& set = sets_.emplace_back();
    for (const std::uint16_t code : *test.right_codes) set.bytes[code / 8] |= 1 << code % 8;
  }
  steps_.push_back({test.column, four_times(shift), four_times(test.left_codes.last + shift),
                    four_times(from), static_cast<std::uint32_t>(test.right_codes ? sets_.size() : 0)});
}

void LeafRouter::add_to_scores(const std::uint8_t* codes, std::size_t stride, std::size_t rows,
                               float* scores) const {
  HWY_DYNAMIC_DISPATCH(route_rows)(steps_, sets_.data(), values_, table_size_, codes, stride, rows, scores);
}

}  // namespace tussock
#endif
