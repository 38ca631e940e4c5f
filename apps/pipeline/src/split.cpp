#include "tussock/split.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"
#include "fail.h"
#include "tussock/table.h"

namespace tussock {
namespace {

/// The rows of each unit, one unit after another.
class UnitRows {
 public:
  explicit UnitRows(std::span<const std::uint32_t> units)
      : starts_(*std::ranges::max_element(units) + std::size_t{2}), rows_(units.size()) {
    for (const std::uint32_t unit : units) ++starts_[unit];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t row = 0; row < units.size(); ++row) rows_[--starts_[units[row]]] = row;
  }

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const std::size_t> operator[](std::size_t unit) const {
    return std::span(rows_).subspan(starts_[unit], starts_[unit + 1] - starts_[unit]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> rows_;
};

/// Large units go first, so that small ones can even out the parts. Sizes are blurred by up to a half, so
/// that each seed gives another split.
std::vector<std::uint32_t> dealing_order(const UnitRows& unit_rows, std::uint64_t key) {
  std::vector<std::uint32_t> order(unit_rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t unit) {
    return static_cast<double>(unit_rows[unit].size()) * (0.5 + random_bits(key, unit) * 0x1p-32);
  });
  return order;
}

}  // namespace

Split parse_split(std::string_view text) {
  const std::string_view argument = text.substr(text.find(':') + 1);
  if (text == "recording") return {Split::Kind::recording};
  if (text == "random") return {Split::Kind::random};
  if (text.starts_with("group:") && !argument.empty()) {
    return {.kind = Split::Kind::group, .column = std::string(argument)};
  }
  const double seconds = parse_number(argument).value_or(0);
  if (text.starts_with("block:") && seconds > 0 && std::isfinite(seconds))
    return {Split::Kind::block, seconds};
  fail_usage("--split must be recording, block:SECONDS, group:COLUMN or random, not \"{}\"", text);
}

std::string split_name(const Split& split) {
  if (split.kind == Split::Kind::block) return fmt::format("block:{}", split.block);
  if (split.kind == Split::Kind::group) return "group:" + split.column;
  return split.kind == Split::Kind::random ? "random" : "recording";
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
  for (const std::uint32_t unit : dealing_order(unit_rows, key)) {
    for (const std::size_t row : unit_rows[unit]) ++in_unit[class_of(row)];
    // The unit goes where it adds least to the sum over classes of (share of the class dealt)^2 / (share
    // wanted), which is least when every part has the share it wants. Ties go to the emptiest part.
    std::vector<std::pair<double, double>> costs(shares.size());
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

}  // namespace tussock
