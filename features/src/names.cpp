#include "names.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "tussock/recording.h"

namespace tussock {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// In `rostopic echo -p`, a pose tells where the robot was, and a covariance how its driver was set up. A
/// model would learn the place or the robot from them, rather than the ground.
bool names_ros_pose_or_covariance(std::string_view name) {
  return name.starts_with("field.pose.") || name.starts_with("field.orientation.") ||
         (name.starts_with("field.") && name.find("covariance") != std::string_view::npos);
}

}  // namespace

std::string folded_name(std::string_view name) {
  std::string folded(name);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return folded;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char letter : folded_name(name)) {
    const bool is_ascii = static_cast<unsigned char>(letter) < 0x80;
    if (!is_ascii || (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

bool contains_name(std::span<const std::string> names, std::string_view name) {
  return std::ranges::find(names, folded_name(name), folded_name) != names.end();
}

double nanoseconds_in(std::string_view unit) {
  if (is_one_of(unit, {"s", "sec", "secs", "seconds"})) return 1e9;
  if (is_one_of(unit, {"ms", "msec", "millis", "milliseconds"})) return 1e6;
  if (unit == "100us") return 1e5;
  if (is_one_of(unit, {"us", "μs", "µs", "usec", "micros", "microseconds"})) return 1e3;
  if (is_one_of(unit, {"ns", "nsec", "nanos", "nanoseconds"})) return 1;
  return 0;
}

bool names_clock(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const auto always_means_time = [](const std::string& word) {
    return word.find("time") != std::string::npos || word.ends_with("stamp") ||
           is_one_of(word, {"clock", "elapsed", "epoch"});
  };
  // Alone these mean time, but not in "t_motor" or "speed (m/s)".
  const auto may_mean_time = [](const std::string& word) {
    return word == "t" || word == "ts" || nanoseconds_in(word) > 0;
  };
  return std::ranges::any_of(words, always_means_time) ||
         (!words.empty() && folded_name(name) != "s" && std::ranges::all_of(words, may_mean_time));
}

bool names_run(std::string_view name) {
  std::vector<std::string> words = words_of(name);
  if (words.size() == 2 && is_one_of(words[1], {"id", "name", "number"})) words.pop_back();
  return words.size() == 1 && is_one_of(words[0], {"recording", "run", "trial", "session", "series"});
}

bool names_label(std::string_view name) {
  return is_one_of(folded_name(name), {"label", "class", "target", "terrain"});
}

bool names_bookkeeping(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const bool counts =
      !words.empty() &&
      (words.back().ends_with("counter") ||
       is_one_of(words.back(), {"id", "idx", "index", "seq", "sequence", "number", "row", "sample", "frame",
                                "group", "subject", "nsecs", "nanosec", "lineno"}));
  return counts || names_clock(name) || names_run(name) || names_label(name) ||
         names_ros_pose_or_covariance(name);
}

bool names_vertical_acceleration(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const auto is_acceleration = [](const std::string& word) {
    return word == "a" || word.find("acc") != std::string::npos;
  };
  const auto is_both = [&](const std::string& word) {
    return word.ends_with('z') && is_acceleration(word.substr(0, word.size() - 1));
  };
  return std::ranges::any_of(words, is_both) ||
         (contains_name(words, "z") && std::ranges::any_of(words, is_acceleration));
}

void append_names(std::vector<std::string>& names, std::string_view stem,
                  std::span<const char* const> endings) {
  for (const char* ending : endings) names.push_back(fmt::format("{}_{}", stem, ending));
}

void append_numbered_names(std::vector<std::string>& names, std::string_view stem, std::size_t count) {
  for (std::size_t number = 0; number < count; ++number) names.push_back(fmt::format("{}_{}", stem, number));
}

}  // namespace tussock
