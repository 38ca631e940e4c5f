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

template <std::size_t FanOut>
HWY_INLINE std::size_t count_passed(const float* node, float value) {
  const hn::CappedTag<float, FanOut> floats;
  std::size_t passed = 0;
  for (std::size_t lane = 0; lane < FanOut; lane += hn::Lanes(floats)) {
    passed += hn::CountTrue(floats, hn::Le(hn::LoadU(floats, node + lane), hn::Set(floats, value)));
  }
  return passed;
}

/// `Levels` is the depth of the tree, or 0 if that is not one of the common ones.
template <std::size_t FanOut, std::size_t Levels, class Value, class Code>
void search_column(const CodeSearch::Nodes& tree, MatrixView column, Code* HWY_RESTRICT codes) {
  const float* nodes = tree.thresholds.data();
  const std::span starts = tree.level_starts;
  const auto* values = static_cast<const Value*>(column.data.address);
  HWY_UNROLL(2)
  for (std::size_t at = 0; at < column.rows; ++at) {
    const auto value = static_cast<float>(values[at * column.row_stride]);
    std::size_t place = count_passed<FanOut>(nodes, value);
    for (std::size_t level = 1; level < (Levels == 0 ? starts.size() : Levels); ++level) {
      place = place * FanOut +
              count_passed<FanOut>(nodes + (level == 1 ? FanOut : starts[level]) + place * FanOut, value);
    }
    codes[at] = static_cast<Code>(place);
  }
}

template <class Value, class Code>
void search_as(const CodeSearch::Nodes& tree, MatrixView column, Code* codes) {
  constexpr std::size_t kNarrow = CodeSearch::kNarrow;
  constexpr std::size_t kWide = CodeSearch::kWide;
  const std::size_t levels = tree.level_starts.size();
  const auto search = levels == 1               ? search_column<kNarrow, 1, Value, Code>
                      : tree.fan_out == kNarrow ? search_column<kNarrow, 2, Value, Code>
                      : levels == 2             ? search_column<kWide, 2, Value, Code>
                                                : search_column<kWide, 0, Value, Code>;
  search(tree, column, codes);
}

void find_bytes(const CodeSearch::Nodes& tree, MatrixView column, std::uint8_t* codes) {
  column.data.doubles ? search_as<double>(tree, column, codes) : search_as<float>(tree, column, codes);
}

void find_long(const CodeSearch::Nodes& tree, MatrixView column, std::uint16_t* codes) {
  column.data.doubles ? search_as<double>(tree, column, codes) : search_as<float>(tree, column, codes);
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(find_bytes);
HWY_EXPORT(find_long);

CodeSearch::CodeSearch(std::vector<float> thresholds) {
  const std::size_t fan_out = nodes_.fan_out = thresholds.size() < kNarrow * kNarrow ? kNarrow : kWide;
  std::vector<std::vector<float>> levels;
  do {
    std::vector<float> parents;
    for (std::size_t at = fan_out - 1; at < thresholds.size(); at += fan_out)
      parents.push_back(thresholds[at]);
    thresholds.resize((parents.size() + 1) * fan_out, NAN);  // No value passes NaN.
    levels.push_back(std::exchange(thresholds, parents));
  } while (!thresholds.empty());
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    nodes_.level_starts.push_back(nodes_.thresholds.size());
    nodes_.thresholds.insert(nodes_.thresholds.end(), level->begin(), level->end());
  }
}

void CodeSearch::find(MatrixView features, std::size_t column, std::uint8_t* codes) const {
  HWY_DYNAMIC_DISPATCH(find_bytes)(nodes_, features.slice_columns(column, 1), codes);
}

void CodeSearch::find(MatrixView features, std::size_t column, std::uint16_t* codes) const {
  HWY_DYNAMIC_DISPATCH(find_long)(nodes_, features.slice_columns(column, 1), codes);
}

}  // namespace tussock
#endif
