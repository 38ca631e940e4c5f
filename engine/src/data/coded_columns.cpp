// Finds codes in a search tree with 16 thresholds to a node, so that a byte code takes two vector compares.
#include "data/coded_columns.h"

#include <limits>
#include <utility>

#include "core/portable.h"
#include "parallel/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/coded_columns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Takes each value one level down: `places` holds nodes of `level` before, and their children after.
void descend(const float* level, Elements values, std::size_t stride, std::size_t count,
             std::uint32_t* places) {
  constexpr std::size_t kFanOut = 16;
  const hn::CappedTag<float, kFanOut> floats;
  for (std::size_t at = 0; at < count; ++at) {
    const auto value = hn::Set(floats, values[at * stride]);
    const std::size_t first = places[at] * kFanOut;
    std::size_t passed = 0;
    for (std::size_t lane = 0; lane < kFanOut; lane += hn::Lanes(floats)) {
      passed += hn::CountTrue(floats, hn::Le(hn::LoadU(floats, level + first + lane), value));
    }
    places[at] = first + passed;
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {
namespace {

HWY_EXPORT(descend);

constexpr std::size_t kFanOut = 16;
constexpr std::size_t kBlockRows = 256;
constexpr std::size_t kCacheLine = 64;

/// Levels from the leaves up. An entry is the last threshold under that child; padding is never passed.
std::vector<std::vector<float>> search_levels(std::vector<float> thresholds) {
  std::vector<std::vector<float>> levels;
  while (!thresholds.empty()) {
    std::vector<float> parents;
    for (std::size_t at = kFanOut - 1; at < thresholds.size(); at += kFanOut)
      parents.push_back(thresholds[at]);
    thresholds.resize((parents.size() + 1) * kFanOut, std::numeric_limits<float>::infinity());
    levels.push_back(std::exchange(thresholds, parents));
  }
  return levels;
}

}  // namespace

CodedColumns::CodedColumns(MatrixView features, const Cuts& cuts, int threads)
    // An odd number of cache lines keeps the columns of one row out of each other's cache sets.
    : rows_(features.rows),
      stride_((ceil_divide(rows_, kCacheLine) | 1) * kCacheLine),
      long_codes_(needs_long_codes(cuts)),
      bytes_(stride_ * features.columns * (long_codes_ ? 2 : 1)) {
  std::vector<std::vector<std::vector<float>>> searches;
  searches.reserve(cuts.size());
  for (const FeatureCuts& cut : cuts) searches.push_back(search_levels(cut.thresholds));
  const auto step_down = HWY_DYNAMIC_DISPATCH(descend);
  parallel_blocks(rows_, kBlockRows, threads, [&](std::size_t begin, std::size_t end, int) {
    const MatrixView block = features.slice(begin, end - begin);
    for (std::size_t feature = 0; feature < features.columns; ++feature) {
      std::uint32_t places[kBlockRows] = {};
      for (auto level = searches[feature].rbegin(); level != searches[feature].rend(); ++level) {
        step_down(level->data(), block.data + feature * block.column_stride, block.row_stride, block.rows,
                  places);
      }
      with_code_type(long_codes_, [&]<class Code>(Code) {
        std::copy_n(places, block.rows, reinterpret_cast<Code*>(bytes_.data()) + feature * stride_ + begin);
      });
    }
  });
}

}  // namespace tussock
#endif
