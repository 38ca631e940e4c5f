#include "data/code_search.h"

#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/code_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kFanOut = 16;

HWY_INLINE std::size_t count_passed(const float* node, float value) {
  const hn::CappedTag<float, kFanOut> floats;
  std::size_t passed = 0;
  for (std::size_t lane = 0; lane < kFanOut; lane += hn::Lanes(floats)) {
    passed += hn::CountTrue(floats, hn::Le(hn::LoadU(floats, node + lane), hn::Set(floats, value)));
  }
  return passed;
}

/// `Levels` is the depth of the tree, or 0 if that is not one of the common ones.
template <std::size_t Levels, class Value, class Code>
void search_column(const float* nodes, std::span<const std::uint32_t> starts, const Value* values,
                   std::size_t stride, std::size_t count, Code* HWY_RESTRICT codes) {
  HWY_UNROLL(2)
  for (std::size_t at = 0; at < count; ++at) {
    const auto value = static_cast<float>(values[at * stride]);
    std::size_t place = count_passed(nodes, value);
    for (std::size_t level = 1; level < (Levels == 0 ? starts.size() : Levels); ++level) {
      place = place * kFanOut +
              count_passed(nodes + (level == 1 ? kFanOut : starts[level]) + place * kFanOut, value);
    }
    codes[at] = static_cast<Code>(place);
  }
}

template <class Value, class Code>
void search_as(const float* nodes, std::span<const std::uint32_t> starts, MatrixView column, Code* codes) {
  const auto search = starts.size() == 1   ? search_column<1, Value, Code>
                      : starts.size() == 2 ? search_column<2, Value, Code>
                                           : search_column<0, Value, Code>;
  search(nodes, starts, static_cast<const Value*>(column.data.address), column.row_stride, column.rows,
         codes);
}

void find_bytes(const float* nodes, std::span<const std::uint32_t> starts, MatrixView column,
                std::uint8_t* codes) {
  column.data.doubles ? search_as<double>(nodes, starts, column, codes)
                      : search_as<float>(nodes, starts, column, codes);
}

void find_long(const float* nodes, std::span<const std::uint32_t> starts, MatrixView column,
               std::uint16_t* codes) {
  column.data.doubles ? search_as<double>(nodes, starts, column, codes)
                      : search_as<float>(nodes, starts, column, codes);
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(find_bytes);
HWY_EXPORT(find_long);

CodeSearch::CodeSearch(std::vector<float> thresholds) {
  using HWY_NAMESPACE::kFanOut;
  std::vector<std::vector<float>> levels;
  do {
    std::vector<float> parents;
    for (std::size_t at = kFanOut - 1; at < thresholds.size(); at += kFanOut)
      parents.push_back(thresholds[at]);
    thresholds.resize((parents.size() + 1) * kFanOut, NAN);  // No value passes NaN.
    levels.push_back(std::exchange(thresholds, parents));
  } while (!thresholds.empty());
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    level_starts_.push_back(nodes_.size());
    nodes_.insert(nodes_.end(), level->begin(), level->end());
  }
}

void CodeSearch::find(MatrixView features, std::size_t column, std::uint8_t* codes) const {
  HWY_DYNAMIC_DISPATCH(find_bytes)(nodes_.data(), level_starts_, features.slice_columns(column, 1), codes);
}

void CodeSearch::find(MatrixView features, std::size_t column, std::uint16_t* codes) const {
  HWY_DYNAMIC_DISPATCH(find_long)(nodes_.data(), level_starts_, features.slice_columns(column, 1), codes);
}

}  // namespace tussock
#endif
