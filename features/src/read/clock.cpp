#include "read/clock.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "names.h"
#include "tussock/recording.h"
#include "window/track.h"

namespace tussock {
namespace {

/// Rates at which an inertial sensor is plausibly logged.
constexpr double kLowestLikelyRate = 0.9;
constexpr double kHighestLikelyRate = 2500;
/// Unix time in nanoseconds, from 2001 on.
constexpr double kEarliestLikelyDate = 1e18;

constexpr const char* kWithoutClock =
    "name another clock with --time, or to go by the order of the rows pass --time none --rate HZ";

/// The median of the steps forward.
double typical_step(const ExactColumn& column, const std::string& name, const RowLines& lines) {
  std::vector<double> steps;
  std::size_t repeats = 0;
  for (std::size_t row = 1; row < column.values.size(); ++row) {
    const double step = column.values[row] - column.values[row - 1];
    if (step > 0) steps.push_back(step);
    if (step == 0) ++repeats;
  }
  if (steps.empty()) fail_data("{}: the clock never advances; {}", lines.where(1, name), kWithoutClock);
  if (static_cast<double>(repeats) > kMostRepeatedShare * static_cast<double>(column.values.size())) {
    fail_data("{}: column \"{}\": the clock does not advance on {} of {} rows; {}", lines.file, name, repeats,
              column.values.size(), kWithoutClock);
  }
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

/// The unit that gives the stated rate; or the only one in which the clock runs at a likely rate, or shows a
/// likely date as well.
std::string infer_unit(double first, double step, const ClockHints& hints, const RowLines& lines) {
  if (step < 1) return "s";
  // Xsens counts in ticks of 100 us, or of 1 us in its DOT sensors.
  const std::vector<std::string> units = folded_name(hints.name) == "sampletimefine"
                                             ? std::vector<std::string>{"100us", "us"}
                                             : std::vector<std::string>{"s", "ms", "us", "ns"};
  std::vector<std::string> likely;
  for (const std::string& unit : units) {
    const double rate = 1e9 / (step * nanoseconds_in(unit));
    if (rate < hints.rate * kSimilarRate && rate * kSimilarRate > hints.rate) return unit;
    if (rate < kLowestLikelyRate || rate > kHighestLikelyRate) continue;
    const double date = first * nanoseconds_in(unit);
    if (date >= kEarliestLikelyDate && date < kLargestStamp) return unit;
    likely.push_back(unit);
  }
  if (likely.size() != 1) {
    fail_usage(
        "{}: column \"{}\": the clock steps by {}, in a unit that is in doubt; pass --time-unit {}, or {}",
        lines.file, hints.name, step, fmt::join(units, "|"), kWithoutClock);
  }
  return likely.front();
}

/// Minutes and hours are not among nanoseconds_in()'s units, since a column named `min` or `h` is no clock.
double scale_of(const std::string& unit) {
  if (unit == "min" || unit == "minutes") return 60e9;
  return unit == "h" || unit == "hours" ? 3600e9 : nanoseconds_in(unit);
}

std::string unit_in_name(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  const auto found = std::ranges::find_if(words, [](const auto& word) { return nanoseconds_in(word) > 0; });
  if (found != words.end()) return *found;
  return !words.empty() && scale_of(words.back()) > 0 ? words.back() : "";
}

void refuse_missing_times(const std::vector<double>& times, const std::string& name, const RowLines& lines) {
  const auto missing = std::ranges::find_if(times, [](double time) { return !std::isfinite(time); });
  if (missing != times.end()) {
    fail_data("{}: the row has no time; {}", lines.where(missing - times.begin(), name), kWithoutClock);
  }
}

/// A double holds Unix time only to a fraction of a microsecond. Rounding to the digits that it does hold
/// gives back the time as it was written.
std::int64_t to_nanoseconds(double time, double scale) {
  constexpr double kRelativeError = 0x1p-51;
  std::int64_t grain = 1;
  while (static_cast<double>(grain) < std::abs(time) * scale * kRelativeError) grain *= 10;
  return std::llround(time * (scale / static_cast<double>(grain))) * grain;
}

/// Times of day start again at midnight. A step back by over half a day is taken for that.
std::vector<std::int64_t> continue_past_midnight(std::vector<std::int64_t> stamps) {
  constexpr std::int64_t kDay = 86'400'000'000'000;
  if (std::ranges::any_of(stamps, [](std::int64_t stamp) { return std::abs(stamp) > 2 * kDay; }))
    return stamps;
  std::int64_t days = 0;
  for (std::size_t row = 1; row < stamps.size() && stamps[row - 1] < kLargestStamp / 2; ++row) {
    if (stamps[row] + days < stamps[row - 1] - kDay / 2) days += kDay;
    stamps[row] += days;
  }
  return stamps;
}

}  // namespace

std::string find_clock_unit(const ExactColumn& column, const ClockHints& hints, const RowLines& lines,
                            const NoteSink& notes) {
  const std::string& name = hints.name;
  const std::vector<double>& times = column.values;
  refuse_missing_times(times, name, lines);
  // One row makes no window, so any unit will do.
  if (times.size() < 2) return hints.unit == kDates ? kDates : "ns";

  const double step = typical_step(column, name, lines);
  std::string chosen = hints.unit.empty() ? unit_in_name(name + " " + hints.below_name) : hints.unit;
  if (chosen.empty()) {
    chosen = infer_unit(times.front(), step, hints, lines);
    if (chosen != "s")
      notes(fmt::format("reading the clock \"{}\" in {}; --time-unit changes that", name, chosen));
  }
  return chosen;
}

std::vector<std::int64_t> read_stamps(const ExactColumn& column, const std::string& name,
                                      const std::string& unit, const RowLines& lines) {
  const std::vector<double>& times = column.values;
  refuse_missing_times(times, name, lines);
  if (unit == kDates) return continue_past_midnight(column.integers);
  const double scale = scale_of(unit);
  if (scale == 0) fail_usage("--time-unit must be s, ms, 100us, us or ns, not \"{}\"", unit);

  std::vector<std::int64_t> stamps(times.size());
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (std::abs(times[row]) * scale > kLargestStamp) {
      fail_data("{}: {} {} is too large for a time; check --time-unit", lines.where(row, name), times[row],
                unit);
    }
    stamps[row] = column.integers.empty() ? to_nanoseconds(times[row], scale)
                                          : column.integers[row] * static_cast<std::int64_t>(scale);
  }
  return stamps;
}

std::vector<std::int64_t> even_stamps(std::size_t count, double rate, std::size_t skipped) {
  if (!(rate > 0) || static_cast<double>(skipped + count) * 1e9 / rate > kLargestStamp) {
    fail_usage("--rate {} is too low for {} samples", rate, count);
  }
  std::vector<std::int64_t> stamps(count);
  for (std::size_t row = 0; row < count; ++row)
    stamps[row] = std::llround(static_cast<double>(skipped + row) * 1e9 / rate);
  return stamps;
}

}  // namespace tussock
