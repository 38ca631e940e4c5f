#include "cpu/category_scan.h"

#include <hwy/contrib/sort/vqsort.h>

namespace tussock::cpu {
namespace {

template <class BinType>
void score_as(const BinType* running, const PanelFeature& feature, const ScanTask& task, ScanNode& node) {
  thread_local std::vector<std::int64_t> keys;
  thread_local std::vector<Sums> sums;
  thread_local const hwy::Sorter sorter;
  keys.resize(feature.bins);
  sums.resize(feature.bins);
  std::uint32_t present = 0;
  Sums before;
  for (std::uint32_t bin = 0, slot = 0; bin < feature.bins; ++bin) {
    sums[bin] = running[slot].sums() - before;
    before = running[slot].sums();
    const auto own = BinType::from(sums[bin]);
    keys[present] = category_key(own, bin, node.rules);
    present += own.is_empty() || (bin == 0 && feature.has_missing) ? 0 : 1;
    slot = next_slot(slot, feature.slots);
  }
  sorter(keys.data(), present, hwy::SortAscending());

  const auto code_at = [order = keys.data(), present](bool from_top, std::uint32_t rank) {
    return static_cast<std::uint32_t>(order[from_top ? present - 1 - rank : rank]);
  };
  const CategorySearch search(task.settings.categories, feature.feature,
                              feature.bins - (feature.has_missing ? 1 : 0), present,
                              task.settings.random_thresholds, node.key);
  BestSplit best = node.best;
  search.offer_all<BinType>(best, feature.has_missing ? sums[0] : Sums(), node.total, node.rules,
                            [&, by_code = sums.data()](bool from_top, std::uint32_t rank) {
                              return by_code[code_at(from_top, rank)];
                            });
  if (!is_better(best.candidate, node.best.candidate)) return;
  node.best = best;
  search.list(best.candidate, *node.listed, code_at);
}

}  // namespace

void score_categories(const std::int64_t* running, const PanelFeature& feature, const ScanTask& task,
                      ScanNode& node) {
  with_bin_type(task.kind, [&]<class BinType>(BinType) {
    score_as(reinterpret_cast<const BinType*>(running), feature, task, node);
  });
}

}  // namespace tussock::cpu
