// Reads a pipe: one log, or the interleaved lines of a `rostopic echo -p` for each of several topics.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tussock/log_feed.h"

namespace tussock {

/// A line belongs to the topic whose header has as many cells. Channels are found among a topic's columns as
/// ros_field_of() tells.
class PipeFeed {
 public:
  PipeFeed(std::string name, WindowLayout layout, RecordingOptions options, NoteSink notes = {});

  /// The new rows of each stream, always in the same order. Empty until every stream has had its first rows.
  /// Throws Error as LogFeed does, or if a channel's topic has not appeared within 10 s of the first window.
  std::vector<Stream> add(std::string_view bytes);
  std::vector<Stream> finish();

 private:
  struct Source {
    LogFeed feed;
    std::string text = {};  ///< Not yet given to the feed.
    Stream rows = {};       ///< Not yet handed out.

    bool has_begun() const { return !rows.channels.empty(); }
  };

  void sort_lines(std::string_view text);
  void sort_topic_line(std::string_view line);
  void add_topic(std::string_view header, std::size_t cells);
  std::vector<Stream> read_sources(bool is_last);

  std::string name_;
  WindowLayout unclaimed_;  ///< Has the channels that no source has yet.
  RecordingOptions options_;
  NoteSink notes_;

  std::string pending_;
  std::vector<Source> sources_;
  /// By the cells in its lines, each topic's source; none if the model needs nothing of it.
  std::map<std::size_t, std::optional<std::size_t>> topics_;
  std::size_t lines_ = 0;
  double first_time_ = 0;  ///< Of any topic, in nanoseconds, like the next.
  double last_time_ = 0;
};

}  // namespace tussock
