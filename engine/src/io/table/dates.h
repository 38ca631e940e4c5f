// Dates and times of day, as loggers write them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tussock::table {

/// Nanoseconds since 1970 for an ISO 8601 date and time, which is UTC unless it says otherwise; or since
/// midnight for a time alone. Nothing for other text, and for a year before 1900 or after 2114.
std::optional<std::int64_t> parse_date(std::string_view cell);

/// The cells as dates, or as numbers with either decimal mark, for a look at their order. NaN for other text.
std::vector<double> times_in(std::span<const std::string> cells);

}  // namespace tussock::table
