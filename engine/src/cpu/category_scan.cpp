#include "cpu/category_scan.h"

#include <hwy/contrib/sort/vqsort.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/category_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/score_splits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The keys' codes ascend. Short lists are sorted by counting the smaller keys for each, in lanes, since
/// Highway 1.0.3's sort asks the system for a seed at every call.
void sort_keys(std::span<std::int64_t> keys) {
  constexpr std::size_t kRun = 16;
  if (keys.size() > kMostByteBins) {
    thread_local const hwy::Sorter sorter;
    return sorter(keys.data(), keys.size(), hwy::SortAscending());
  }
  std::int64_t given[kMostByteBins];
  std::int32_t ratios[kMostByteBins];
  const std::size_t count = keys.size();
  for (std::size_t at = 0; at < ceil_divide(count, kRun) * kRun; ++at) {
    given[at] = at < count ? keys[at] : 0;
    ratios[at] = static_cast<std::int32_t>(given[at] >> 32);
  }
  const hn::CappedTag<std::int32_t, kRun> words;
  std::uint8_t ties[kMostByteBins] = {};
  for (std::size_t first = 0; first < count; first += hn::Lanes(words)) {
    const auto own = hn::LoadU(words, ratios + first);
    auto below = hn::Zero(words);
    HWY_UNROLL(4)
    for (std::size_t other = 0; other < count; ++other)
      below = hn::Sub(below, hn::VecFromMask(words, hn::Gt(own, hn::Set(words, ratios[other]))));
    std::int32_t ranks[kRun];
    hn::StoreU(below, words, ranks);
    for (std::size_t at = first; at < smaller(first + hn::Lanes(words), count); ++at)
      keys[ranks[at - first] + ties[ranks[at - first]]++] = given[at];
  }
}

template <class BinType>
void score_as(const BinType* running, const PanelFeature& feature, const ScanTask& task, ScanNode& node) {
  thread_local std::vector<std::int64_t> key_space;
  thread_local std::vector<BinType> bin_space;
  thread_local std::vector<std::uint32_t> code_space;
  key_space.resize(larger<std::size_t>(key_space.size(), feature.slots + 1));
  bin_space.resize(key_space.size());
  code_space.resize(key_space.size());
  std::int64_t* HWY_RESTRICT keys = key_space.data();
  BinType* HWY_RESTRICT bins = bin_space.data();
  std::uint32_t* HWY_RESTRICT codes = code_space.data();
  const ScanRules rules = node.rules;
  // A small node has few of the categories, so they are picked out first. They stay in order of code.
  const std::uint32_t first_category = feature.has_missing ? 1 : 0;
  const BinType missing = feature.has_missing ? running[0] : BinType();
  BinType before = missing;
  std::uint32_t present = 0;
  for (std::uint32_t lane = 0, code = 0, slots = feature.slots, count = feature.bins; code < count; ++lane) {
    for (std::uint32_t slot = lane; slot < slots; slot += kLanes, ++code) {
      std::int64_t differs = 0;
      for (int word = 0; word < BinType::kWords; ++word)
        differs |= bins[present].words[word] = running[slot].words[word] - before.words[word];
      before = running[slot];
      codes[present] = code;
      present += differs != 0 ? 1 : 0;
    }
  }
  for (std::uint32_t at = 0; at < present; ++at) keys[at] = category_key(bins[at], at, rules);
  sort_keys({keys, present});

  const auto place_at = [keys, present](bool from_top, std::uint32_t rank) {
    return static_cast<std::uint32_t>(keys[from_top ? present - 1 - rank : rank]);
  };
  const auto code_at = [&](bool from_top, std::uint32_t rank) { return codes[place_at(from_top, rank)]; };
  const auto sums_at = [&](bool from_top, std::uint32_t rank) {
    return bins[place_at(from_top, rank)].sums();
  };
  const CategorySearch search(task.settings.categories, feature.feature, feature.bins - first_category,
                              present, task.settings.random_thresholds, node.key);
  // Most features lose, which scoring their candidates in lanes tells quickly.
  BinType listed[2 * kMostListed];
  std::size_t candidates = 0;
  search.for_each_candidate(
      sums_at, [&](std::uint32_t, const Sums& sums) { listed[candidates++] = BinType::from(sums); });
  // A split scores the same whichever side is called left.
  const auto could_win = [&](const BinType& beside_listed) HWY_ATTR {
    for (std::size_t at = 0; !beside_listed.is_empty() && at < candidates; ++at)
      listed[at] = BinType::from(listed[at].sums() + beside_listed.sums());
    typename BinType::Integer scores[2 * kMostListed];
    return score_splits<false>(listed, candidates, BinType(), node, 0, scores) >= node.best.candidate.score;
  };
  if (!rules.general && !could_win({}) && (missing.is_empty() || !could_win(missing))) return;

  BestSplit best = node.best;
  search.offer_all<BinType>(best, missing.sums(), node.total, rules, sums_at);
  if (!is_better(best.candidate, node.best.candidate)) return;
  node.best = best;
  search.list(best.candidate, *node.listed, code_at);
}

void score_categories(const std::int64_t* running, const PanelFeature& feature, const ScanTask& task,
                      ScanNode& node) {
  with_bin_type(task.kind, [&]<class BinType>(BinType) {
    score_as(reinterpret_cast<const BinType*>(running), feature, task, node);
  });
}

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock::cpu {

HWY_EXPORT(score_categories);

void score_categories(const std::int64_t* running, const PanelFeature& feature, const ScanTask& task,
                      ScanNode& node) {
  HWY_DYNAMIC_DISPATCH(score_categories)(running, feature, task, node);
}

}  // namespace tussock::cpu
#endif
