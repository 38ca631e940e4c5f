#include "read/log_file.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "names.h"
#include "read/clock.h"

namespace tussock {
namespace {

constexpr std::size_t kMostChannels = 4096;

std::optional<std::size_t> find_clock(const TableFile& file, const RecordingOptions& options,
                                      const NoteSink& notes) {
  if (options.time == "none") return std::nullopt;
  if (!options.time.empty()) return file.column(options.time);
  std::vector<std::string> clocks;
  for (const std::string& name : file.columns()) {
    if (names_clock(name) && !contains_name(options.channels, name) && !contains_name(options.drop, name)) {
      clocks.push_back(name);
    }
  }
  if (clocks.empty()) return std::nullopt;
  if (clocks.size() > 1) {
    notes(fmt::format("{} could each be the clock; using the first, unless --time names another",
                      list_some(clocks)));
  }
  return file.find(clocks.front());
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
  return names_bookkeeping(name) ? ColumnUse::skip : ColumnUse::exact_or_text;
}

}  // namespace

LogFile read_log_file(const TableFile& file, std::span<const std::optional<std::size_t>> keys,
                      const RecordingOptions& options, const NoteSink& notes) {
  const std::vector<std::string>& names = file.columns();
  if (names.size() > kMostChannels) {
    fail_data("{}: {} columns are more than the {} that a log may have", file.name(), names.size(),
              kMostChannels);
  }
  std::vector<ColumnUse> uses;
  uses.reserve(names.size());
  for (const std::string& name : names) uses.push_back(use_of(name, options));
  const std::optional<std::size_t> clock = find_clock(file, options, notes);
  if (!clock && options.rate == 0) {
    fail_usage("{}: no column looks like a clock; pass --time COLUMN, or --rate HZ if there is none",
               file.name());
  }
  if (!clock && !options.time_unit.empty())
    fail_usage("--time-unit does nothing: {} has no clock", file.name());
  if (clock) uses[*clock] = ColumnUse::exact;
  for (const std::optional<std::size_t>& key : keys) {
    if (key && key == clock)
      fail_usage("{}: column \"{}\" is the clock; see --time", file.name(), names[*key]);
    if (key) uses[*key] = ColumnUse::text;
  }

  Table table = file.read(uses, notes);
  LogFile log{.stream = {.name = file.name(), .has_clock = clock.has_value()},
              .lines = table.lines,
              .rows = table.values.rows,
              .decimal = table.decimal};
  for (const std::optional<std::size_t>& key : keys)
    log.keys.push_back(key ? table.text.at(*key) : TextColumn());
  if (clock) {
    log.clock = names[*clock];
    log.time_unit = find_clock_unit(table.exact.at(*clock), log.clock, options.time_unit, log.lines, notes);
    log.stream.stamps = read_stamps(table.exact.at(*clock), log.clock, log.time_unit, log.lines);
  }

  std::vector<std::string> left_out;
  for (std::size_t position = 0; position < names.size(); ++position) {
    if (position == clock || uses[position] == ColumnUse::text) continue;
    const auto found = table.exact.find(position);
    const bool is_channel =
        found != table.exact.end() &&
        !std::ranges::all_of(found->second.values, [](double value) { return std::isnan(value); }) &&
        (uses[position] == ColumnUse::exact || !counts_rows(found->second, clock.has_value()));
    if (is_channel) {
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

Stream cut_stream(const LogFile& log, std::size_t begin, std::size_t end, const RecordingOptions& options) {
  const auto cut = [&](const auto& values) {
    return std::vector(values.begin() + begin, values.begin() + end);
  };
  Stream stream{.name = log.stream.name, .has_clock = log.stream.has_clock};
  stream.stamps = stream.has_clock ? cut(log.stream.stamps) : even_stamps(end - begin, options.rate);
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
