#include "tussock/pipe_feed.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <set>
#include <utility>

#include "fail.h"
#include "tussock/ros_topics.h"

namespace tussock {
namespace {

constexpr std::string_view kTopicHeader = "%time,";

void append_rows(Stream& stream, std::optional<Stream> more) {
  if (!more) return;
  if (stream.stamps.empty()) {
    stream = std::move(*more);
    return;
  }
  std::ranges::copy(more->stamps, std::back_inserter(stream.stamps));
  for (std::size_t at = 0; at < stream.channels.size(); ++at)
    std::ranges::copy(more->channels[at].values, std::back_inserter(stream.channels[at].values));
}

/// Where a column's name starts in a topic's header.
std::optional<std::size_t> find_column(std::string_view header, const std::string& name) {
  const std::string cells = folded_name(header.substr(0, header.find_first_of("\r\n"))) + ',';
  const std::size_t comma = cells.find(',' + folded_name(name) + ',');
  return comma == std::string::npos ? std::nullopt : std::optional(comma + 1);
}

/// Whether the header has the channel, after renaming the field that it stands for if need be.
bool adopt_column(std::string& header, const std::string& channel, const NoteSink& notes) {
  if (find_column(header, channel)) return true;
  const std::string field = std::string(kRosFieldPrefix) + ros_field_of(channel);
  const std::optional<std::size_t> start = find_column(header, field);
  if (!start) return false;
  notes(fmt::format("reading \"{}\" from {}; the model must be trained in ROS's units and axes", channel,
                    field));
  header.replace(*start, field.size(), channel);
  return true;
}

}  // namespace

PipeFeed::PipeFeed(std::string name, WindowLayout layout, RecordingOptions options, NoteSink notes)
    : name_(std::move(name)), unclaimed_(std::move(layout)), options_(std::move(options)) {
  // The topics are alike, and would each give the same notes.
  notes_ = [notes = std::move(notes),
            said = std::make_shared<std::set<std::string>>()](const std::string& note) {
    if (notes && said->insert(note).second) notes(note);
  };
}

std::vector<Stream> PipeFeed::add(std::string_view bytes) {
  pending_ += bytes;
  const std::size_t size = size_of_whole_lines(pending_, name_);
  if (size == 0) return {};
  sort_lines({pending_.data(), size});
  pending_.erase(0, size);
  return read_sources(false);
}

std::vector<Stream> PipeFeed::finish() {
  sort_lines(std::exchange(pending_, {}));
  return read_sources(true);
}

void PipeFeed::sort_lines(std::string_view text) {
  if (topics_.empty() && (!sources_.empty() || !text.starts_with(kTopicHeader))) {
    if (sources_.empty())
      sources_.push_back({LogFeed(name_, std::exchange(unclaimed_, {}), options_, notes_)});
    sources_.front().text = text;
    return;
  }
  while (!text.empty()) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    sort_topic_line(text.substr(0, size));
    text.remove_prefix(size);
  }
}

void PipeFeed::sort_topic_line(std::string_view line) {
  ++lines_;
  const std::size_t cells = std::ranges::count(line, ',') + 1;
  if (line.starts_with(kTopicHeader)) return add_topic(line, cells);
  // With one topic, its own feed says better what is wrong with a line.
  const auto topic = topics_.size() == 1 ? topics_.begin() : topics_.find(cells);
  if (topic == topics_.end()) fail_data("{}:{}: no topic has {} columns", name_, lines_, cells);
  if (const std::optional<std::size_t> source = topic->second) sources_[*source].text += line;

  last_time_ = parse_number(line.substr(0, line.find(','))).value_or(last_time_);
  // Simulated time is 0 until the first tick of its clock.
  if (first_time_ == 0) first_time_ = last_time_;
}

void PipeFeed::add_topic(std::string_view header, std::size_t cells) {
  const auto [topic, is_new] = topics_.try_emplace(cells);
  if (!is_new) {
    fail_data("{}:{}: a second topic has {} columns, so their lines cannot be told apart", name_, lines_,
              cells);
  }
  std::string renamed(header);
  WindowLayout layout = unclaimed_;
  for (ChannelLayout& channel : std::exchange(layout.channels, {})) {
    if (!adopt_column(renamed, channel.name, notes_)) continue;
    std::erase_if(unclaimed_.channels, [&](const ChannelLayout& one) { return one.name == channel.name; });
    layout.channels.push_back(std::move(channel));
  }
  if (layout.channels.empty()) return;
  const bool is_only_source = topics_.size() == 1 && unclaimed_.channels.empty();
  const std::string name = is_only_source ? name_ : fmt::format("{}, topic {}", name_, topics_.size());
  topic->second = sources_.size();
  sources_.push_back({LogFeed(name, layout, options_, notes_), std::move(renamed)});
}

std::vector<Stream> PipeFeed::read_sources(bool is_last) {
  const bool is_overdue = last_time_ - first_time_ > (unclaimed_.window + kSecondsForTopicsToAppear) * 1e9;
  if (!unclaimed_.channels.empty() && (is_last || is_overdue)) {
    fail_data(
        "{}: no column \"{}\", which the model needs; if it is of another topic, pipe both: "
        "(rostopic echo -p /imu & rostopic echo -p /odom)",
        name_, unclaimed_.channels.front().name);
  }
  for (Source& source : sources_) append_rows(source.rows, source.feed.add(std::exchange(source.text, {})));
  // A topic that fell silent at once is not waited for any longer, and will be reported as stale.
  const bool is_held_up = is_overdue && std::ranges::any_of(sources_, &Source::has_begun);
  for (Source& source : sources_) {
    if (is_last || (is_held_up && !source.has_begun())) append_rows(source.rows, source.feed.finish());
  }

  std::vector<Stream> streams;
  if (!unclaimed_.channels.empty() || !std::ranges::all_of(sources_, &Source::has_begun)) return streams;
  for (Source& source : sources_) {
    streams.push_back(source.rows);
    clear_rows(source.rows);
  }
  return streams;
}

}  // namespace tussock
