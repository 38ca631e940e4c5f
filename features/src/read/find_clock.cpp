#include "read/find_clock.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "fail.h"
#include "io/table/cells.h"
#include "io/table/dates.h"
#include "names.h"
#include "read/clock.h"

namespace tussock {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kJudgedRows = 100;
/// When the sensor took the sample. `%time`, which comes before it, is when the message arrived.
constexpr std::string_view kRosStamp = "field.header.stamp";

const std::string* first_filled(const Cells& cells) {
  const auto filled = std::ranges::find_if(
      cells, [](const auto& cell) { return table::kind_of(cell) != table::CellKind::missing; });
  return filled == cells.end() ? nullptr : &*filled;
}

bool runs_forward(const Cells& cells) {
  const std::vector<double> times = table::times_in(cells);
  double stalls = 0;
  for (std::size_t row = 1; row < times.size(); ++row) stalls += times[row] > times[row - 1] ? 0 : 1;
  return stalls <= kMostRepeatedShare * static_cast<double>(times.size());
}

/// Text that is no date counts too, so that its error shows what a date must look like.
ClockColumn as_clock(std::size_t position, const Cells& cells) {
  const auto count = [&](table::CellKind kind) { return std::ranges::count(cells, kind, table::kind_of); };
  return {position, !table::mostly_numbers(count(table::CellKind::number), count(table::CellKind::text))};
}

}  // namespace

std::optional<ClockColumn> find_clock(const TableFile& file, const RecordingOptions& options,
                                      const NoteSink& notes) {
  if (options.time == "none") return std::nullopt;
  const std::vector<std::string>& names = file.columns();
  std::vector<std::size_t> columns(names.size());
  std::iota(columns.begin(), columns.end(), 0);
  const std::vector<Cells> cells = file.first_cells(columns, kJudgedRows);
  if (!options.time.empty()) return as_clock(file.column(options.time), cells[file.column(options.time)]);

  std::erase_if(columns, [&](std::size_t column) {
    const std::string* first = first_filled(cells[column]);
    // In a file without rows, reading the clock says so.
    if (first == nullptr) return !cells[column].empty();
    const bool is_timed =
        names_clock(names[column]) || (table::parse_date(*first) && runs_forward(cells[column]));
    return !is_timed || contains_name(options.channels, names[column]) ||
           contains_name(options.drop, names[column]);
  });
  if (columns.empty()) return std::nullopt;
  // If none runs forward, reading the first says what is wrong with it.
  const std::size_t best = std::ranges::max(columns, {}, [&](std::size_t column) {
    const bool runs = runs_forward(cells[column]);
    return std::pair(runs, runs && folded_name(names[column]) == kRosStamp);
  });
  if (columns.size() > 1) {
    std::vector<std::string> clocks(columns.size());
    std::ranges::transform(columns, clocks.begin(), [&](std::size_t column) { return names[column]; });
    notes(fmt::format("{} could each be the clock; using {}, unless --time names another", list_some(clocks),
                      names[best]));
  }
  return as_clock(best, cells[best]);
}

double stated_rate(const TableFile& file) {
  const std::string text = folded_name(file.preamble());
  std::set<double> rates;
  for (const std::string_view key : {"sample rate", "samplerate", "sample_rate", "sampling rate",
                                     "sampling frequency", "update rate", "output rate", "outputrate"}) {
    for (std::size_t found = text.find(key); found != std::string::npos; found = text.find(key, found + 1)) {
      std::string_view rest = std::string_view(text).substr(found + key.size());
      rest.remove_prefix(std::min(rest.find_first_not_of(":=,;\t \""), rest.size()));
      const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789.,"));
      rest.remove_prefix(number.size());
      // 1,000 Hz and 1.000 Hz could be a thousand or one.
      const std::optional<double> by_point = parse_number(number, '.');
      const std::optional<double> by_comma = parse_number(number, ',');
      if (by_point && by_comma && by_point != by_comma) continue;
      const double rate = by_point.value_or(by_comma.value_or(0));
      if (rate > 0 && std::isfinite(rate) && (rest.starts_with("hz") || rest.starts_with(" hz")))
        rates.insert(rate);
    }
  }
  // Of several sensors' rates, none need be that of the rows.
  return rates.size() == 1 ? *rates.begin() : 0;
}

}  // namespace tussock
