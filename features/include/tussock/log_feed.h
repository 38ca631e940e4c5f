// Reads a log that is still being written, such as a pipe.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tussock/extractor.h"
#include "tussock/recording.h"

namespace tussock {

/// Live rates are measured on this much of the first window, which delays no decision.
inline constexpr double kOpeningShareOfWindow = 0.8;

/// The bytes up to the last line break. Throws Error if more follows it than a line may hold.
std::size_t size_of_whole_lines(std::string_view text, const std::string& name);

/// Takes the forms that read_recordings() takes of one log. The first rows are held back until they nearly
/// fill a window, which is enough to tell the log's form, clock and rates, and delays no decision. Every
/// failure is an Error naming the line.
class LogFeed {
 public:
  /// `name` stands for the log in messages. The streams that come out have the layout's channels.
  LogFeed(std::string name, const WindowLayout& layout, RecordingOptions options, NoteSink notes = {});

  /// The rows that these bytes complete, if any.
  std::optional<Stream> add(std::string_view bytes);
  /// The rows that remain at the end of the log.
  std::optional<Stream> finish();

 private:
  std::optional<Stream> take(std::size_t size, bool is_last);
  bool learn_form(std::string_view text, bool is_last);
  Stream read_rows(const std::string& text) const;

  std::string name_;
  RecordingOptions options_;
  NoteSink notes_;
  double opening_seconds_;
  std::size_t opening_lines_;

  std::string pending_;
  /// The header and first rows. Each later piece is read beneath them, so that it is read in the same way.
  std::string top_;
  std::size_t top_rows_ = 0;
  std::size_t lines_since_top_ = 0;
  std::size_t rows_taken_ = 0;
};

}  // namespace tussock
