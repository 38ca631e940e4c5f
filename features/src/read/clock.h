// Turns a column of times into nanosecond stamps.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tussock/table.h"

namespace tussock {

/// The share of rows on which a clock may stand still.
inline constexpr double kMostRepeatedShare = 0.2;
/// The unit of a clock that holds dates or times of day.
inline constexpr const char* kDates = "date";

inline ColumnUse use_of_clock(const std::string& unit) {
  return unit == kDates ? ColumnUse::date : ColumnUse::exact;
}

/// What is known of a clock besides its values.
struct ClockHints {
  std::string name;
  std::string unit = {};        ///< Empty if unknown.
  double rate = 0;              ///< Hz, as the file states it; 0 if it does not.
  std::string below_name = {};  ///< The cell in a row of units.
};

/// Throws Error for a clock that is missing on a row, never advances or is too coarse to tell samples apart,
/// and for a unit that is in doubt.
std::string find_clock_unit(const ExactColumn& column, const ClockHints& hints, const RowLines& lines,
                            const NoteSink& notes);

/// Integers stay exact. Throws Error for a time that is missing or too large.
std::vector<std::int64_t> read_stamps(const ExactColumn& column, const std::string& name,
                                      const std::string& unit, const RowLines& lines);

/// The stamps of samples taken evenly from time 0, after `skipped` of them.
std::vector<std::int64_t> even_stamps(std::size_t count, double rate, std::size_t skipped = 0);

}  // namespace tussock
