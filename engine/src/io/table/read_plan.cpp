#include "io/table/read_plan.h"

#include <algorithm>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/separator.h"

namespace tussock::table {
namespace {

/// Calls visit(column, text, line) for the cells of the rows, from the top, while wants_more(rows_seen).
template <class Wanted, class Visit>
void visit_cells(const Layout& layout, const Wanted& wants_more, const Visit& visit) {
  Scanner scanner = layout.scan();
  for (std::size_t row = 0; wants_more(row) && scanner.find_row(layout.columns.size()); ++row) {
    const std::size_t line = scanner.line();
    const std::vector<Cell> cells = scanner.next_row();
    for (std::size_t column = 0; column < std::min(cells.size(), layout.columns.size()); ++column) {
      visit(column, cells[column].text, line);
    }
  }
}

bool may_be_numeric(ColumnUse use) {
  return is_open(use) || use == ColumnUse::number || use == ColumnUse::exact;
}

/// Whether a cell could hold a comma, or a point where spreadsheets use one to group thousands.
bool may_be_doubtful(const Layout& layout) {
  const auto holds = [&](char letter) { return layout.body.find(letter) != std::string_view::npos; };
  const char separator = layout.dialect.separator;
  return holds(separator == ',' ? '"' : ',') || (separator == ';' && holds('.'));
}

}  // namespace

std::vector<ColumnUse> guess_uses(const Layout& layout, std::span<const ColumnUse> uses) {
  std::vector<std::size_t> numbers(uses.size());
  std::vector<std::size_t> texts(uses.size());
  const auto in_sample = [](std::size_t row) { return row < kSampleRows; };
  visit_cells(layout, in_sample, [&](std::size_t column, std::string_view cell, std::size_t) {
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

char find_decimal_mark(const Source& source, const Layout& layout, std::span<const ColumnUse> uses) {
  std::size_t points = 0;
  std::size_t commas = 0;
  std::string doubt;
  const auto undecided = [&](std::size_t row) {
    return row < kSampleRows || (points + commas == 0 && (row > kSampleRows || may_be_doubtful(layout)));
  };
  visit_cells(layout, undecided, [&](std::size_t column, std::string_view cell, std::size_t line) {
    if (!may_be_numeric(uses[column]) || cell.find_first_of(".,") == std::string_view::npos) return;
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
