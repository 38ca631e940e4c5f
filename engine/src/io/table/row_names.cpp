#include "io/table/row_names.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/dates.h"

namespace tussock::table {
namespace {

/// Judging by the top of the file spares a second pass over it.
constexpr std::size_t kJudgedRows = 1000;

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Also what pandas and readr call an unnamed index when they save it a second time.
bool names_id(const std::string& name) {
  const std::string lower = lower_case(name);
  const std::string last_word = lower.substr(lower.find_last_of(" _.-") + 1);
  return is_among(last_word, {"id", "uuid", "seq"}) || last_word.ends_with("counter") ||
         name.ends_with("Id") || lower.starts_with("unnamed: 0") ||
         is_among(lower, {"index", "idx", "row", "rowid", "rownames", "row_number", "...1"});
}

/// Narrower than in a sensor log, because in a table `reaction_time` is a measurement.
bool names_time(const std::string& name) {
  const std::string lower = lower_case(name);
  const std::string_view first_word = std::string_view(lower).substr(0, lower.find_first_of(" (["));
  const bool has_unit = lower.find_first_of("([") != std::string::npos;
  return lower.find("timestamp") != std::string::npos ||
         ((has_unit || first_word == lower) &&
          is_among(first_word, {"time", "%time", "__time", "date", "datetime", "stamp"}));
}

/// An id that comes again, such as a shop's, can be learnt from.
bool never_repeats(const std::vector<std::string>& cells) {
  const auto is_fraction = [](const std::string& cell) {
    const double value = parse_number(cell).value_or(0);
    return value != std::trunc(value);
  };
  return std::ranges::none_of(cells, is_fraction) &&
         std::set(cells.begin(), cells.end()).size() == cells.size();
}

/// A time that takes a few values, such as the weeks of a trial, is a setting even in a table sorted by it.
bool runs_forward(const std::vector<double>& times) {
  std::size_t rises = 0;
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (!(times[row] >= times[row - 1])) return false;
    rises += times[row] > times[row - 1] ? 1 : 0;
  }
  return 2 * rises > times.size();
}

}  // namespace

void leave_out_row_names(const TableFile& file, std::span<ColumnUse> uses, const NoteSink& notes) {
  const auto leave_out = [&](std::size_t column, std::string_view reason) {
    uses[column] = ColumnUse::skip;
    if (notes) notes(fmt::format("{}: {}", file.name(), reason));
  };
  if (uses.front() == ColumnUse::feature && file.starts_with_index())
    leave_out(0, "the first column has no name, so it is left out as an index");

  const std::vector<std::string>& names = file.columns();
  std::vector<std::size_t> suspects;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (uses[column] == ColumnUse::feature && (names_id(names[column]) || names_time(names[column])))
      suspects.push_back(column);
  }
  const auto cells = file.first_cells(suspects, kJudgedRows);
  std::vector<std::size_t> found;
  for (std::size_t at = 0; at < suspects.size(); ++at) {
    if (names_id(names[suspects[at]]) ? never_repeats(cells[at]) : runs_forward(times_in(cells[at]))) {
      found.push_back(suspects[at]);
    }
  }
  const auto features =
      std::ranges::count(uses, ColumnUse::feature) + std::ranges::count(uses, ColumnUse::category);
  if (std::ssize(found) == features) return;
  for (const std::size_t column : found) {
    const bool is_id = names_id(names[column]);
    leave_out(column,
              fmt::format("column {} looks like {}, so it is left out; rename it to make it a feature{}",
                          in_quotes(names[column]), is_id ? "an id" : "a clock",
                          is_id ? "" : ", or pass --recipe if this is a sensor log"));
  }
}

}  // namespace tussock::table
