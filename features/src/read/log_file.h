// Reads one file of samples: finds its clock and channels, and keeps the columns that say where to cut it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tussock/recording.h"

namespace tussock {

struct LogFile {
  Stream stream;  ///< All rows. Without a clock it has no stamps yet.
  std::string clock = {};
  std::vector<TextColumn> keys = {};  ///< One for each key asked for; empty where that was nothing.
  RowLines lines = {};
  std::size_t rows = 0;
  std::string time_unit = {};
  char decimal = 0;  ///< The decimal mark.
  double rate = 0;   ///< Hz, if there is no clock.
};

/// Takes those of `options.channels` that the file has, which may be none. `keys` are positions of columns to
/// read as text. `notes` must not be empty.
LogFile read_log_file(const TableFile& file, std::span<const std::optional<std::size_t>> keys,
                      const RecordingOptions& options, const NoteSink& notes);

/// The rows from `begin` to `end` as a stream. Throws Error if the clock jumps back among them.
Stream cut_stream(const LogFile& log, std::size_t begin, std::size_t end);

/// The text in a key's row; empty if there is none.
std::string key_at(const TextColumn& key, std::size_t row);

}  // namespace tussock
