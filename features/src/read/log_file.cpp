#include "read/log_file.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "names.h"
#include "read/clock.h"
#include "read/find_clock.h"

namespace tussock {
namespace {

constexpr std::size_t kMostChannels = 4096;

double rate_without_clock(const TableFile& file, const RecordingOptions& options, const NoteSink& notes) {
  if (!options.time_unit.empty()) fail_usage("--time-unit does nothing: {} has no clock", file.name());
  const double stated = stated_rate(file);
  if (stated == 0 && options.rate == 0) {
    fail_usage("{}: no column looks like a clock; pass --time COLUMN, or --rate HZ if there is none",
               file.name());
  }
  if (stated == 0 || stated == options.rate) return options.rate;
  if (options.rate == 0 || options.rate_is_assumed) {
    notes(fmt::format("there is no clock; taking the rate of {} Hz that is stated above the table", stated));
    return stated;
  }
  notes(fmt::format("taking --rate {}, although {} Hz is stated above the table", options.rate, stated));
  return options.rate;
}

/// Without a clock, only a packet counter can show that samples were lost.
void note_lost_packets(const ExactColumn& counter, const std::string& name, const RowLines& lines,
                       const NoteSink& notes) {
  std::vector<std::size_t> skips;
  for (std::size_t row = 1; row < counter.values.size(); ++row) {
    if (counter.values[row] > counter.values[row - 1] + 1) skips.push_back(row);
  }
  if (skips.empty() || 2 * skips.size() > counter.values.size()) return;
  notes(fmt::format(
      "{}: the counter skips, so samples were lost ({} such places); with no clock, windows span them",
      lines.where(skips.front(), name), skips.size()));
}

bool names_packet_counter(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  return !words.empty() && (words.back().ends_with("counter") || words.back() == "seq");
}

/// Such as `UTC_Year`, `Minute` and `gyro_integral_dt`.
bool names_part_of_time(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  const std::vector<std::string> parts = {"date", "year", "month", "day", "hour", "minute", "second"};
  return contains_name(parts, name) || (!words.empty() && words.front() == "utc") ||
         (words.size() == 1 && words.back() == "dt") || folded_name(name).ends_with("_integral_dt");
}

/// A counter rises by the same whole number on most rows. In a file whose clock was not recognised, anything
/// that always rises may be that clock.
bool counts_rows(const ExactColumn& column, bool file_has_clock) {
  constexpr std::size_t kFewestRows = 16;
  const std::vector<double>& values = column.values;
  if (values.size() < kFewestRows) return false;
  std::size_t rises = 0;
  std::size_t even_rises = 0;
  for (std::size_t row = 2; row < values.size(); ++row) {
    const double step = values[row] - values[row - 1];
    rises += step > 0;
    even_rises += step > 0 && step == values[row - 1] - values[row - 2];
  }
  return (!file_has_clock && rises == values.size() - 2) ||
         (!column.integers.empty() && even_rises * 4 > values.size() * 3);
}

void check_samples(const Channel& channel, const RowLines& lines) {
  const auto found =
      std::ranges::find_if(channel.values, [](double value) { return std::abs(value) > kLargestSample; });
  if (found != channel.values.end()) {
    fail_data("{}: {} is too large for a sample; leave the cell empty if it is missing",
              lines.where(found - channel.values.begin(), channel.name), *found);
  }
}

ColumnUse use_of(const std::string& name, const RecordingOptions& options) {
  if (contains_name(options.drop, name)) return ColumnUse::skip;
  if (!options.channels.empty())
    return contains_name(options.channels, name) ? ColumnUse::exact : ColumnUse::skip;
  return names_bookkeeping(name) || names_part_of_time(name) ? ColumnUse::skip : ColumnUse::exact_or_text;
}

std::vector<ColumnUse> choose_uses(const TableFile& file, const std::optional<ClockColumn>& clock,
                                   std::span<const std::optional<std::size_t>> keys,
                                   const RecordingOptions& options) {
  const std::vector<std::string>& names = file.columns();
  std::vector<ColumnUse> uses(names.size());
  std::ranges::transform(names, uses.begin(), [&](const std::string& name) { return use_of(name, options); });
  if (clock) {
    if (clock->holds_dates && !options.time_unit.empty())
      fail_usage("--time-unit does nothing: the clock of {} holds dates", file.name());
    uses[clock->position] = clock->holds_dates ? ColumnUse::date : ColumnUse::exact;
  }
  for (const std::optional<std::size_t>& key : keys) {
    if (key && clock && key == clock->position)
      fail_usage("{}: column \"{}\" is the clock; see --time", file.name(), names[*key]);
    if (key) uses[*key] = ColumnUse::text;
  }
  return uses;
}

bool is_channel(const ExactColumn& column, ColumnUse use, bool file_has_clock) {
  if (use == ColumnUse::skip ||
      std::ranges::all_of(column.values, [](double value) { return std::isnan(value); }))
    return false;
  return use == ColumnUse::exact || !counts_rows(column, file_has_clock);
}

}  // namespace

LogFile read_log_file(const TableFile& file, std::span<const std::optional<std::size_t>> keys,
                      const RecordingOptions& options, const NoteSink& notes) {
  const std::vector<std::string>& names = file.columns();
  if (names.size() > kMostChannels) {
    fail_data("{}: {} columns are more than the {} that a log may have", file.name(), names.size(),
              kMostChannels);
  }
  const std::optional<ClockColumn> clock = find_clock(file, options, notes);
  const double rate = clock ? 0 : rate_without_clock(file, options, notes);
  const std::vector<ColumnUse> uses = choose_uses(file, clock, keys, options);
  std::vector<ColumnUse> read_uses = uses;
  const std::size_t counter = std::ranges::find_if(names, names_packet_counter) - names.begin();
  if (!clock && counter < names.size() && uses[counter] == ColumnUse::skip &&
      !contains_name(options.drop, names[counter]))
    read_uses[counter] = ColumnUse::exact_or_text;

  Table table = file.read(read_uses, notes);
  LogFile log{.stream = {.name = file.name(), .has_clock = clock.has_value()},
              .lines = table.lines,
              .rows = table.values.rows,
              .decimal = table.decimal,
              .rate = rate};
  for (const std::optional<std::size_t>& key : keys)
    log.keys.push_back(key ? table.text.at(*key) : TextColumn());
  if (clock) {
    const ExactColumn& times = table.exact.at(clock->position);
    log.clock = names[clock->position];
    const ClockHints hints{log.clock, clock->holds_dates ? kDates : options.time_unit, stated_rate(file),
                           std::string(file.unit(clock->position))};
    log.time_unit = find_clock_unit(times, hints, log.lines, notes);
    log.stream.stamps = read_stamps(times, log.clock, log.time_unit, log.lines);
  } else if (table.exact.contains(counter)) {
    note_lost_packets(table.exact.at(counter), names[counter], log.lines, notes);
  }

  std::vector<std::string> left_out;
  for (std::size_t position = 0; position < names.size(); ++position) {
    if ((clock && position == clock->position) || uses[position] == ColumnUse::text) continue;
    const auto found = table.exact.find(position);
    if (found != table.exact.end() && is_channel(found->second, uses[position], clock.has_value())) {
      log.stream.channels.push_back({names[position], std::move(found->second.values)});
      check_samples(log.stream.channels.back(), log.lines);
    } else if (options.channels.empty() && !contains_name(options.drop, names[position])) {
      left_out.push_back(names[position]);
    }
  }
  if (!left_out.empty()) {
    notes(fmt::format("left out as counters, ids, clocks, text or empty: {}; --channels chooses the channels",
                      list_some(left_out)));
  }
  return log;
}

Stream cut_stream(const LogFile& log, std::size_t begin, std::size_t end) {
  const auto cut = [&](const auto& values) {
    return std::vector(values.begin() + begin, values.begin() + end);
  };
  Stream stream{.name = log.stream.name, .has_clock = log.stream.has_clock};
  stream.stamps = stream.has_clock ? cut(log.stream.stamps) : even_stamps(end - begin, log.rate);
  for (const Channel& channel : log.stream.channels)
    stream.channels.push_back({channel.name, cut(channel.values)});

  for (std::size_t row = 1; row < stream.stamps.size(); ++row) {
    const std::int64_t back = stream.stamps[row - 1] - stream.stamps[row];
    if (back > kLongestStepBack) {
      fail_data(
          "{}: the clock goes back by {:.6g} s; put each run in its own file, or number them in a "
          "column named run",
          log.lines.where(begin + row, log.clock), static_cast<double>(back) / 1e9);
    }
  }
  return stream;
}

std::string key_at(const TextColumn& key, std::size_t row) {
  return key.codes.empty() || key.codes[row] == TextColumn::kMissing ? "" : key.names[key.codes[row]];
}

}  // namespace tussock
