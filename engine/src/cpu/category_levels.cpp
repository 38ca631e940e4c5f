#include "cpu/category_levels.h"

namespace tussock::cpu {

void CategoryLevels::apply(std::span<std::int32_t> codes, const FeatureCuts& cut, const NodeRows& node) {
  by_code_.resize(std::max<std::size_t>(by_code_.size(), cut.bins()));
  present_.resize(by_code_.size() + 1);
  const float target_class = node.labels[sample_with_target_class(node.key, node.feature, codes.size())];
  std::size_t count = 0;
  for (std::size_t at = 0; at < codes.size(); ++at) {
    if (codes[at] == 0 && cut.has_missing) continue;
    Tally& tally = by_code_[codes[at]];
    present_[count] = codes[at];
    count += tally.weight == 0 ? 1 : 0;
    tally.weight += node.weights[at];
    tally.target += node.targets != nullptr           ? node.targets[at]
                    : node.labels[at] == target_class ? node.weights[at]
                                                      : 0;
  }
  const auto present = std::span(present_).first(count);
  const auto mean_of = [&](std::uint32_t code) {
    return category_mean(by_code_[code].target, by_code_[code].weight);
  };
  CategoryOrder order{INFINITY, 0, node.random, node.key, node.feature};
  for (const std::uint32_t code : present) {
    order.lowest_mean = smaller(order.lowest_mean, mean_of(code));
    order.highest_mean = larger(order.highest_mean, mean_of(code));
  }
  for (const std::uint32_t code : present)
    by_code_[code].level = static_cast<std::int32_t>(order.level(mean_of(code), code));
  for (std::int32_t& code : codes) code = by_code_[code].level;
  for (const std::uint32_t code : present) by_code_[code] = {};
}

}  // namespace tussock::cpu
