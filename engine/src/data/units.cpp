#include "tussock/units.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>

#include "core/random.h"
#include "fail.h"

namespace tussock {
namespace {

/// Large units go first, so that small ones can even out the parts. Sizes are blurred by up to a half, so
/// that each seed gives another split.
std::vector<std::uint32_t> dealing_order(const UnitRows& unit_rows, std::uint64_t key) {
  std::vector<std::pair<double, std::uint32_t>> sized(unit_rows.size());
  for (std::uint32_t unit = 0; unit < sized.size(); ++unit) {
    sized[unit] = {-static_cast<double>(unit_rows[unit].size()) * (0.5 + random_bits(key, unit) * 0x1p-32),
                   unit};
  }
  std::ranges::sort(sized);
  std::vector<std::uint32_t> order(sized.size());
  std::ranges::transform(sized, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

}  // namespace

UnitRows::UnitRows(std::span<const std::uint32_t> units) {
  std::vector<std::uint64_t> keys(units.size());
  for (std::size_t row = 0; row < units.size(); ++row) keys[row] = std::uint64_t{units[row]} << 32 | row;
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  rows_.assign(keys.begin(), keys.end());
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (at == 0 || keys[at] >> 32 != keys[at - 1] >> 32) starts_.push_back(at);
  }
  starts_.push_back(keys.size());
}

std::vector<std::uint32_t> deal_units(std::span<const std::uint32_t> units, std::span<const float> classes,
                                      std::size_t class_count, std::span<const double> shares,
                                      std::uint64_t key) {
  if (units.empty()) return {};
  const auto class_of = [&](std::size_t row) {
    return class_count > 0 ? static_cast<std::size_t>(classes[row]) : 0;
  };
  std::vector<double> totals(std::max<std::size_t>(class_count, 1));
  for (std::size_t row = 0; row < units.size(); ++row) ++totals[class_of(row)];

  const UnitRows unit_rows(units);
  std::vector<std::uint32_t> parts(units.size());
  std::vector dealt(shares.size(), std::vector<double>(totals.size()));
  std::vector<double> sizes(shares.size());
  std::vector<double> in_unit(totals.size());
  std::vector<std::pair<double, double>> costs(shares.size());
  for (const std::uint32_t unit : dealing_order(unit_rows, key)) {
    for (const std::size_t row : unit_rows[unit]) ++in_unit[class_of(row)];
    // The unit goes where it adds least to the sum over classes of (share of the class dealt)^2 / (share
    // wanted), which is least when every part has the share it wants. Ties go to the emptiest part.
    for (std::size_t part = 0; part < shares.size(); ++part) {
      double growth = 0;
      for (const std::size_t row : unit_rows[unit]) {
        const std::size_t label = class_of(row);
        growth += (2 * dealt[part][label] + in_unit[label]) / (totals[label] * totals[label]);
      }
      costs[part] = {growth / shares[part], sizes[part] / shares[part]};
    }
    const auto part = static_cast<std::uint32_t>(std::ranges::min_element(costs) - costs.begin());
    for (const std::size_t row : unit_rows[unit]) {
      parts[row] = part;
      ++dealt[part][class_of(row)];
      ++sizes[part];
      in_unit[class_of(row)] = 0;
    }
  }
  return parts;
}

std::array<std::vector<std::size_t>, 2> hold_out_rows(std::size_t rows, std::span<const std::uint32_t> units,
                                                      std::span<const float> classes, std::size_t class_count,
                                                      const Params& params) {
  std::vector<std::uint32_t> own_units(units.empty() ? rows : 0);
  std::iota(own_units.begin(), own_units.end(), 0);
  const double shares[] = {1 - params.validation_fraction, params.validation_fraction};
  const std::vector<std::uint32_t> parts =
      deal_units(units.empty() ? own_units : units, classes, class_count, shares, derive_key(1, params.seed));
  std::array<std::vector<std::size_t>, 2> lists;
  for (std::size_t row = 0; row < rows; ++row) lists[parts[row]].push_back(row);
  if (lists[0].empty() || lists[1].empty()) {
    fail_data(
        "there are too few rows or groups to hold out {} of them for early stopping; give a validation set",
        params.validation_fraction);
  }
  return lists;
}

}  // namespace tussock
