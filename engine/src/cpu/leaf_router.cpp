#include "cpu/leaf_router.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/leaf_router.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void route_rows(std::span<const LeafRouter::Step> steps, const float* values, std::size_t begin,
                std::size_t end, float* HWY_RESTRICT scores) {
  constexpr std::size_t kTileRows = 4096;
  // Most targets compare only signed bytes, so codes are shifted to put the left range at the bottom.
  constexpr int kLowest = -128;
  const hn::ScalableTag<std::int8_t> bytes;
  for (std::size_t first = begin; first < end; first += kTileRows) {
    const std::size_t count = smaller(kTileRows, end - first);
    HWY_ALIGN std::int8_t leaves[kTileRows] = {};
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const LeafRouter::Step step = steps[at];
      const auto shift = hn::Set(bytes, static_cast<std::int8_t>(kLowest - step.left_codes.first));
      const auto last_left = hn::Add(hn::Set(bytes, static_cast<std::int8_t>(step.left_codes.last)), shift);
      const auto from = hn::Set(bytes, static_cast<std::int8_t>(step.from));
      const auto to = hn::Set(bytes, static_cast<std::int8_t>(at + 1));
      const auto* codes = reinterpret_cast<const std::int8_t*>(step.codes) + first;
      for (std::size_t row = 0; row < count; row += hn::Lanes(bytes)) {
        const auto leaf = hn::Load(bytes, leaves + row);
        const auto goes_right = hn::Gt(hn::Add(hn::LoadU(bytes, codes + row), shift), last_left);
        hn::Store(hn::IfThenElse(hn::And(hn::Eq(leaf, from), goes_right), to, leaf), bytes, leaves + row);
      }
    }
    for (std::size_t row = 0; row < count; ++row)
      scores[first + row] += values[static_cast<std::uint8_t>(leaves[row])];
  }
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(route_rows);

LeafRouter::LeafRouter(std::span<const GrownNode> nodes, const CodedColumns& columns, const Cuts& cuts)
    : values_(kMostLeaves) {
  std::vector<std::uint8_t> numbers(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const GrownNode& node = nodes[at];
    if (node.left == 0) {
      values_[numbers[at]] = node.value;
      continue;
    }
    steps_.push_back({columns.column<std::uint8_t>(node.feature),
                      node.left_codes(cuts[node.feature].has_missing), numbers[at]});
    numbers[node.left] = numbers[at];
    numbers[node.left + 1] = steps_.size();
  }
}

void LeafRouter::add_to_scores(std::size_t begin, std::size_t end, float* scores) const {
  HWY_DYNAMIC_DISPATCH(route_rows)(steps_, values_.data(), begin, end, scores);
}

}  // namespace tussock::cpu
#endif
