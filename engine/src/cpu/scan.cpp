// Histograms are stored as running sums over the bins, which subtract just as raw ones do. A feature goes
// through every step while it is in the first-level cache.
#include "cpu/scan.h"

#include <functional>

#include "cpu/category_scan.h"
#include "cpu/sparse_blocks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/score_splits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Moves `raw` into running sums. With `parent`, also writes the sibling's, which may overwrite the parent's.
template <int Words>
void accumulate_bins(std::int64_t* raw, std::size_t slots, std::int64_t* built, const std::int64_t* parent,
                     std::int64_t* derived) {
  constexpr std::size_t kStep = kLanes * Words;
  const hn::CappedTag<std::int64_t, kLanes> words;
  const std::size_t size = slots * Words;
  HWY_ALIGN std::int64_t totals[kStep];
  for (std::size_t part = 0; part < kStep; part += hn::Lanes(words)) {
    auto even = hn::Zero(words);
    auto odd = hn::Zero(words);
    for (std::size_t at = part; at < size; at += 2 * kStep) {
      even = hn::Add(even, hn::Load(words, raw + at));
      odd = hn::Add(odd, hn::Load(words, raw + at + kStep));
    }
    hn::Store(hn::Add(even, odd), words, totals + part);
  }
  HWY_ALIGN std::int64_t earlier_lanes[kStep] = {};
  for (std::size_t at = Words; at < kStep; ++at)
    earlier_lanes[at] = earlier_lanes[at - Words] + totals[at - Words];

  for (std::size_t part = 0; part < kStep; part += hn::Lanes(words)) {
    auto running = hn::Load(words, earlier_lanes + part);
    for (std::size_t at = part; at < size; at += kStep) {
      running = hn::Add(running, hn::Load(words, raw + at));
      hn::Store(hn::Zero(words), words, raw + at);
      hn::Store(running, words, built + at);
      if (parent != nullptr) hn::Store(hn::Sub(hn::Load(words, parent + at), running), words, derived + at);
    }
  }
}

/// Scores the split at each slot, which sends `running` less `withheld` left, and keeps the best.
template <bool General, class BinType>
HWY_INLINE void score_slots(const BinType* HWY_RESTRICT running, BinType withheld,
                            const PanelFeature& feature, Missing missing, int direction,
                            typename BinType::Integer* HWY_RESTRICT scores, ScanNode& node) {
  const std::uint32_t slots = feature.slots & ~15U;  // Tells the compiler that no scalar tail is needed.
  const auto highest = score_splits<General>(running, slots, withheld, node, direction, scores);
  Candidate candidate{highest, feature.feature, missing, 0};
  if (!candidate.exists() || !is_better(candidate, node.best.candidate)) return;

  std::uint32_t lowest_bin = slots;
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    lowest_bin = smaller(lowest_bin, bin_of_slot(slot, slots) + (scores[slot] == highest ? 0 : slots));
  }
  candidate.bin = lowest_bin;
  node.best = {candidate, running[slot_of_bin(lowest_bin, slots)].sums() - withheld.sums()};
}

template <bool General, class BinType>
HWY_NOINLINE void score_all_bins(const BinType* running, const PanelFeature& feature, int direction,
                                 typename BinType::Integer* scores, ScanNode& node) {
  const bool has_missing = feature.has_missing && !running[0].is_empty();
  score_slots<General>(running, {}, feature, has_missing ? Missing::left : Missing::unseen, direction, scores,
                       node);
  if (has_missing)
    score_slots<General>(running, running[0], feature, Missing::right, direction, scores, node);
  if (has_missing && direction != 0) {
    offer_bin<BinType>(node.best, {feature.feature, 0, direction}, running[0].sums(), running[0].sums(),
                       node.total, node.rules);
  }
}

template <class BinType>
HWY_INLINE void score_feature(const BinType* running, const PanelFeature& feature, const ScanTask& task,
                              typename BinType::Integer* scores, ScanNode& node) {
  const int direction = task.direction(feature.feature);
  if (feature.categorical) {
    score_categories(reinterpret_cast<const std::int64_t*>(running), feature, task, node);
  } else if (task.settings.random_thresholds) {
    const std::uint32_t bin = random_bin(node.key, feature.feature, feature.bins - 1);
    offer_bin<BinType>(node.best, {feature.feature, bin, direction},
                       running[slot_of_bin(bin, feature.slots)].sums(),
                       feature.has_missing ? running[0].sums() : Sums(), node.total, node.rules);
  } else if (node.rules.general) {
    score_all_bins<true>(running, feature, direction, scores, node);
  } else {
    score_all_bins<false>(running, feature, 0, scores, node);
  }
}

template <class BinType>
void scan_as(ScanTask& task) {
  constexpr int kWords = BinType::kWords;
  const std::size_t stride = task.group.raw_stride * kWords;
  auto* scores = reinterpret_cast<typename BinType::Integer*>(task.scratch + 2 * stride);
  for (const PanelFeature& feature : task.group.features) {
    const std::size_t offset = feature.first_slot * kWords;
    std::int64_t* built = task.built.stored != nullptr ? task.built.stored + offset : task.scratch;
    std::int64_t* derived =
        task.derived.stored != nullptr ? task.derived.stored + offset : task.scratch + stride;
    const std::int64_t* parent = task.parent != nullptr ? task.parent + offset : nullptr;
    accumulate_bins<kWords>(task.raw + feature.raw_slot * kWords, feature.slots, built, parent, derived);
    if (task.scores(task.built, feature.feature, feature.rank)) {
      score_feature(reinterpret_cast<const BinType*>(built), feature, task, scores, task.built);
    }
    if (task.scores(task.derived, feature.feature, feature.rank)) {
      score_feature(reinterpret_cast<const BinType*>(derived), feature, task, scores, task.derived);
    }
  }
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#include "cpu/sparse_scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {

void scan_group(ScanTask& task) {
  with_bin_type(task.kind, [&]<class BinType>(BinType) {
    task.group.sparse != nullptr ? scan_sparse_as<BinType>(task) : scan_as<BinType>(task);
  });
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(scan_group);

void scan_group(ScanTask& task) { HWY_DYNAMIC_DISPATCH(scan_group)(task); }

}  // namespace tussock::cpu
#endif
