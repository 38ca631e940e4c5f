// With a feature in each lane, the rows' ranks serve as bins, of which there are then only as many as rows.
// That gives each feature's best score, and the usual scan is made of the one feature that could win.
#include "cpu/few_rows.h"

#include <algorithm>

#include "cpu/histogram.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/few_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/score_splits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

constexpr std::size_t kMostRows = 80;
constexpr std::size_t kWidth = kPanelFeatures;
using Narrow = Bin<false, false>;

/// Orders slots as their bins, in a signed byte. Code 0 gives the lowest.
HWY_INLINE std::int8_t order_of_slot(std::uint8_t slot) {
  return static_cast<std::int8_t>((slot % kLanes * (kMostByteBins / kLanes) + slot / kLanes) ^ 0x80);
}

void score_columns(const FeatureGroup& group, std::span<const std::uint32_t> rows,
                   const std::int64_t* row_bins, const ScanNode& node, std::int32_t* HWY_RESTRICT highest) {
  const std::size_t count = rows.size();
  const std::size_t columns = group.columns.size();
  HWY_ALIGN std::int8_t orders[kMostRows][kWidth];
  for (std::size_t at = 0; at < count; ++at) {
    HWY_ALIGN std::uint8_t slots[kWidth] = {};
    const std::size_t offset = rows[at] * group.row_bytes;
    if (group.adjacent) std::memcpy(slots, group.columns.front().codes + offset, kWidth);
    for (std::size_t lane = 0; !group.adjacent && lane < columns; ++lane)
      slots[lane] = static_cast<std::uint8_t>(group.columns[lane].codes[offset]);
    for (std::size_t lane = 0; lane < kWidth; ++lane) orders[at][lane] = order_of_slot(slots[lane]);
  }

  const hn::CappedTag<std::int8_t, kWidth> bytes;
  HWY_ALIGN std::int8_t ranks[kMostRows][kWidth];
  for (std::size_t at = 0; at < count; ++at) {
    for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(bytes)) {
      const auto own = hn::LoadU(bytes, &orders[at][lane]);
      auto below = hn::Zero(bytes);
      HWY_UNROLL(4)
      for (std::size_t other = 0; other < count; ++other)
        below = hn::Sub(below, hn::VecFromMask(bytes, hn::Gt(own, hn::LoadU(bytes, &orders[other][lane]))));
      hn::StoreU(below, bytes, &ranks[at][lane]);
    }
  }
  HWY_ALIGN Narrow all_sums[kMostRows * kWidth];
  std::fill_n(all_sums, count * kWidth, Narrow());
  const auto sum_at = [&all_sums](std::size_t rank, std::size_t lane) -> std::int64_t& {
    return all_sums[rank * kWidth + lane].words[0];
  };
  for (std::size_t at = 0; at < count; ++at) {
    const std::int64_t bin = row_bins[rows[at]];
    HWY_UNROLL(8)
    for (std::size_t lane = 0; lane < columns; ++lane)
      sum_at(static_cast<std::uint8_t>(ranks[at][lane]), lane) += bin;
  }

  // The second pass withholds missing values from the left. Where a node has any, they have rank 0.
  HWY_ALIGN std::int64_t missing[kWidth] = {};
  bool any_missing = false;
  for (std::size_t lane = 0; lane < columns; ++lane) {
    for (std::size_t at = 0; group.features[lane].has_missing && missing[lane] == 0 && at < count; ++at)
      missing[lane] = orders[at][lane] == order_of_slot(0) ? sum_at(0, lane) : 0;
    any_missing |= missing[lane] != 0;
  }
  for (std::size_t rank = 1; rank < count; ++rank) {
    for (std::size_t lane = 0; lane < kWidth; ++lane) sum_at(rank, lane) += sum_at(rank - 1, lane);
  }
  for (int pass = 0; pass < (any_missing ? 2 : 1); ++pass) {
    for (std::size_t rank = 0; pass == 1 && rank < count; ++rank) {
      for (std::size_t lane = 0; lane < kWidth; ++lane) sum_at(rank, lane) -= missing[lane];
    }
    // The last rank sends every row left, unless some are withheld.
    const std::size_t splits = pass == 0 ? count - 1 : count;
    HWY_ALIGN std::int32_t scores[kMostRows * kWidth];
    if (score_splits<false>(all_sums, splits * kWidth, Narrow(), node, 0, scores) == kNoScore) continue;
    for (std::size_t rank = 0; rank < splits; ++rank) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kWidth; ++lane)
        highest[lane] = larger(highest[lane], scores[rank * kWidth + lane]);
    }
  }
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(score_columns);

bool has_few_rows(const ScanTask& task, const OpenNode& node) {
  const FeatureGroup& group = task.group;
  if (node.rows > HWY_NAMESPACE::kMostRows || group.sparse != nullptr || group.long_codes ||
      group.features.size() > group.columns.size() || task.kind.words() > 1 || task.parent != nullptr ||
      task.built.stored != nullptr || task.built.rules.general || task.settings.random_thresholds) {
    return false;
  }
  std::size_t slots = 0;
  for (const PanelFeature& feature : group.features) slots += feature.categorical ? 0 : feature.slots;
  // In about the time that a scan takes for a slot.
  return node.rows * (node.rows / 3 + 64) + kMostByteBins < slots;
}

void scan_few_rows(ScanTask& task, const OpenNode& node) {
  const FeatureGroup whole = task.group;
  std::uint32_t listed[HWY_NAMESPACE::kMostRows + kLookAhead] = {};
  std::uint32_t* end = listed;
  for (const Segment& segment : node.segments) end = std::copy_n(segment.rows, segment.count, end);
  const std::span<const std::uint32_t> rows(listed, end);
  const std::int64_t* row_bins = node.tree->row_bins.data();
  const auto scan_column = [&](std::size_t at) {
    task.group.columns = whole.columns.subspan(at, 1);
    task.group.features = whole.features.subspan(at, 1);
    add_to_histogram(task.group, task.kind, row_bins, rows, task.raw + at * whole.raw_stride);
    scan_group(task);
  };

  std::int32_t highest[kPanelFeatures];
  std::ranges::fill(highest, kNoScore);
  HWY_DYNAMIC_DISPATCH(score_columns)(whole, rows, row_bins, task.built, highest);
  Candidate leader;
  std::size_t leading = 0;
  for (std::size_t at = 0; at < whole.features.size(); ++at) {
    const PanelFeature& feature = whole.features[at];
    const Candidate candidate{highest[at], feature.feature};
    if (!(feature.categorical || is_better(candidate, leader)) ||
        !task.scores(task.built, feature.feature, feature.rank))
      continue;
    if (feature.categorical) {
      scan_column(at);
    } else {
      leader = candidate;
      leading = at;
    }
  }
  if (leader.exists() && leader.score >= task.built.best.candidate.score) scan_column(leading);
}

}  // namespace tussock::cpu
#endif
