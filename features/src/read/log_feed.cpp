#include "tussock/log_feed.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fail.h"
#include "read/clock.h"
#include "read/log_file.h"

namespace tussock {
namespace {

constexpr std::size_t kFewestOpeningLines = 4;
constexpr std::size_t kMostTopRows = 8;
constexpr std::size_t kMostPendingBytes = 64 << 20;

std::size_t count_lines(std::string_view text) { return std::ranges::count(text, '\n'); }

/// What comes before a line, counted from 1.
std::string_view above_line(std::string_view text, std::size_t line) {
  std::size_t size = 0;
  for (; line > 1 && size < text.size(); --line) size = std::min(text.find('\n', size), text.size() - 1) + 1;
  return text.substr(0, size);
}

std::size_t position_of(const TableFile& file, const std::string& channel) {
  const std::optional<std::size_t> position = file.find(channel);
  if (!position) fail_data("{}: no column \"{}\", which the model needs", file.name(), channel);
  return *position;
}

}  // namespace

std::size_t size_of_whole_lines(std::string_view text, const std::string& name) {
  const std::size_t size = text.rfind('\n') + 1;
  if (text.size() - size > kMostPendingBytes)
    fail_data("{}: a line is longer than {} MiB", name, kMostPendingBytes >> 20);
  return size;
}

LogFeed::LogFeed(std::string name, const WindowLayout& layout, RecordingOptions options, NoteSink notes)
    : name_(std::move(name)),
      options_(std::move(options)),
      notes_(std::move(notes)),
      opening_seconds_(kOpeningShareOfWindow * layout.window),
      opening_lines_(
          std::max(kFewestOpeningLines,
                   static_cast<std::size_t>(opening_seconds_ * layout.channels[layout.lead()].rate))) {
  options_.table.threads = 1;
  options_.channels.clear();
  for (const ChannelLayout& channel : layout.channels) options_.channels.push_back(channel.name);
}

std::optional<Stream> LogFeed::add(std::string_view bytes) {
  pending_ += bytes;
  return take(size_of_whole_lines(pending_, name_), false);
}

std::optional<Stream> LogFeed::finish() { return take(pending_.size(), true); }

std::optional<Stream> LogFeed::take(std::size_t size, bool is_last) {
  std::string_view text(pending_.data(), size);
  if (top_.empty()) {
    if (!learn_form(text, is_last)) return std::nullopt;
    text.remove_prefix(top_.size());
  } else if (text.empty()) {
    return std::nullopt;
  }
  Stream stream;
  try {
    stream = read_rows(top_ + std::string(text));
  } catch (const Error&) {
    // Blank lines in place of those already read make the message name the right line.
    stream = read_rows(top_ + std::string(lines_since_top_, '\n') + std::string(text));
  }
  lines_since_top_ += count_lines(text);
  rows_taken_ += stream.stamps.size();
  pending_.erase(0, size);
  return stream;
}

bool LogFeed::learn_form(std::string_view text, bool is_last) {
  if (!is_last && count_lines(text) < opening_lines_) return false;
  const TableFile file = TableFile::from_text(name_, std::string(text), options_.table);
  for (const std::string& channel : options_.channels) position_of(file, channel);
  std::vector<std::string> notes;
  const LogFile log =
      read_log_file(file, {}, options_, [&](const std::string& note) { notes.push_back(note); });
  const std::vector<std::int64_t>& stamps = log.stream.stamps;
  // A clock that was reset says nothing of the time that has passed, and is not waited for.
  const bool is_brief = !stamps.empty() && stamps.back() >= stamps.front() &&
                        static_cast<double>(stamps.back() - stamps.front()) < opening_seconds_ * 1e9;
  if (is_brief && !is_last && text.size() < kMostPendingBytes) {
    opening_lines_ = count_lines(text) + count_lines(text) / 10;
    return false;
  }

  if (notes_) std::ranges::for_each(notes, notes_);
  options_.time = log.clock;
  options_.time_unit = log.time_unit;
  options_.rate = log.rate;
  options_.table.header = file.has_header();
  options_.table.decimal = log.decimal;
  top_rows_ = std::min(log.rows, kMostTopRows);
  top_ = top_rows_ < log.rows ? above_line(text, log.lines.line(top_rows_)) : text;
  return true;
}

Stream LogFeed::read_rows(const std::string& text) const {
  const TableFile file = TableFile::from_text(name_, text, options_.table);
  std::vector uses(file.columns().size(), ColumnUse::skip);
  for (const std::string& channel : options_.channels) uses[position_of(file, channel)] = ColumnUse::exact;
  Stream stream{.name = name_, .has_clock = !options_.time.empty()};
  if (stream.has_clock) uses[position_of(file, options_.time)] = use_of_clock(options_.time_unit);
  const Table table = file.read(uses);

  const std::size_t seen = rows_taken_ > 0 ? std::min(top_rows_, table.values.rows) : 0;
  if (stream.has_clock) {
    stream.stamps = read_stamps(table.exact.at(position_of(file, options_.time)), options_.time,
                                options_.time_unit, table.lines);
    stream.stamps.erase(stream.stamps.begin(), stream.stamps.begin() + seen);
  } else {
    stream.stamps = even_stamps(table.values.rows - seen, options_.rate, rows_taken_);
  }
  for (const std::string& channel : options_.channels) {
    const std::vector<double>& values = table.exact.at(position_of(file, channel)).values;
    stream.channels.push_back({channel, {values.begin() + seen, values.end()}});
  }
  return stream;
}

}  // namespace tussock
