// Finds what tells the time in a log: a column, or a rate in the lines above the table.
#pragma once

#include <optional>

#include "tussock/recording.h"

namespace tussock {

struct ClockColumn {
  std::size_t position = 0;
  bool holds_dates = false;
};

/// The column that the options name. Otherwise, of those that are named like a clock or hold dates, the first
/// that runs forward.
std::optional<ClockColumn> find_clock(const TableFile& file, const RecordingOptions& options,
                                      const NoteSink& notes);

/// In Hz, from a line such as `// Sample rate: 50.0Hz`; 0 if there is none.
double stated_rate(const TableFile& file);

}  // namespace tussock
