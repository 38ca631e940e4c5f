#include "io/table/read_plan.h"

#include <algorithm>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/separator.h"

namespace tussock::table {
namespace {

bool may_be_numeric(ColumnUse use) {
  return is_open(use) || use == ColumnUse::number || use == ColumnUse::exact;
}

/// Whether a cell could hold a comma, or a point where spreadsheets use one to group thousands.
bool may_be_doubtful(const Shard& shard) {
  const char separator = shard.layout.dialect.separator;
  for (std::size_t at = 0; at < shard.layout.body.size(); at += kBlockBytes) {
    const std::string_view block = shard.layout.body.substr(at, kBlockBytes);
    const auto holds = [&](char letter) { return block.find(letter) != std::string_view::npos; };
    if (holds(separator == ',' ? '"' : ',') || (separator == ';' && holds('.'))) return true;
    shard.source.release(block);
  }
  return false;
}

}  // namespace

std::vector<ColumnUse> guess_uses(const Shards& shards, std::span<const ColumnUse> uses) {
  std::vector<std::size_t> numbers(uses.size());
  std::vector<std::size_t> texts(uses.size());
  // A wrong guess costs only a second reading, so a wide file need not show as many rows.
  constexpr std::size_t kSampleCells = 16384;
  const std::size_t sampled = std::clamp(kSampleCells / uses.size(), kSampleRows / 8, kSampleRows);
  const auto in_sample = [sampled](std::size_t row) { return row < sampled; };
  visit_cells(shards, in_sample, [&](std::size_t column, std::string_view cell, const Source&, std::size_t) {
    if (!is_open(uses[column])) return;
    const CellKind kind = kind_of(cell);
    if (kind != CellKind::missing) ++(kind == CellKind::number ? numbers : texts)[column];
  });
  std::vector<ColumnUse> settled(uses.begin(), uses.end());
  for (std::size_t column = 0; column < uses.size(); ++column) {
    if (is_open(uses[column]))
      settled[column] = settle(uses[column], mostly_numbers(numbers[column], texts[column]));
  }
  return settled;
}

char find_decimal_mark(const Shards& shards, std::span<const ColumnUse> uses) {
  const Layout& layout = shards.front().layout;
  std::size_t points = 0;
  std::size_t commas = 0;
  std::string doubt;
  const auto undecided = [&](std::size_t row) {
    return row < kSampleRows ||
           (points + commas == 0 && (row > kSampleRows || std::ranges::any_of(shards, may_be_doubtful)));
  };
  visit_cells(
      shards, undecided,
      [&](std::size_t column, std::string_view cell, const Source& source, std::size_t line) {
        if (!may_be_numeric(uses[column])) return;
        // A point that groups thousands has three digits after it.
        if (const std::optional<std::size_t> decimals = plain_decimals(cell); decimals && *decimals != 3) {
          points += cell.find('.') != std::string_view::npos ? 1 : 0;
          return;
        }
        if (cell.find_first_of(".,") == std::string_view::npos) return;
        const std::optional<double> by_point = parse_number(cell, '.');
        const std::optional<double> by_comma = parse_number(cell, ',');
        if (by_point.has_value() != by_comma.has_value()) ++(by_point ? points : commas);
        if (!by_point || !by_comma || !doubt.empty() || kind_of(cell) == CellKind::missing) return;
        if (layout.dialect.separator == ';' || cell.find(',') != std::string_view::npos) {
          doubt = fmt::format(
              "{}:{}: column {}: {} is ambiguous; pass --decimal . if it means {}, or --decimal , if {}",
              source.name(), line, in_quotes(layout.columns[column]), in_quotes(cell), *by_point, *by_comma);
        }
      });
  if (points + commas == 0 && !doubt.empty()) fail_data("{}", doubt);
  return commas > points ? ',' : '.';
}

}  // namespace tussock::table
