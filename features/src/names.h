// What the name of a column says about it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "listing.h"

namespace tussock {

/// The runs of letters and digits in a name, in lower case: "Time (s)" has "time" and "s".
std::vector<std::string> words_of(std::string_view name);

bool contains_name(std::span<const std::string> names, std::string_view name);

/// The nanoseconds in a unit of time such as "ms" or "seconds"; 0 for any other word.
double nanoseconds_in(std::string_view unit);

/// A column such as `run` or `recording_id`, which tells the recordings in a log apart.
bool names_run(std::string_view name);
/// A run or a label; a clock, counter or id; or a pose or covariance in a ROS message.
bool names_bookkeeping(std::string_view name);

/// Such as `az`, `accZ` or `linear_acceleration.z`.
bool names_vertical_acceleration(std::string_view name);

/// Feature names: "az_mean" for the stem "az" and the ending "mean".
void append_names(std::vector<std::string>& names, std::string_view stem,
                  std::span<const char* const> endings);
/// The endings are the numbers below `count`.
void append_numbered_names(std::vector<std::string>& names, std::string_view stem, std::size_t count);

}  // namespace tussock
