// Reads numbers and lists from text, whatever the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tussock {

/// True if the whole text is a number from `lowest` to `highest`.
template <class T>
bool parse_number(std::string_view text, T& value, double lowest, double highest) {
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  return error == std::errc() && end == last && value >= lowest && value <= highest;
}

/// The entries of a list with commas, which may have brackets around it and spaces in it.
inline std::vector<std::string> split_list(std::string_view list) {
  const auto trim = [](std::string_view text, std::string_view before, std::string_view after) {
    text.remove_prefix(std::min(text.find_first_not_of(before), text.size()));
    return text.substr(0, text.find_last_not_of(after) + 1);
  };
  std::vector<std::string> entries;
  for (list = trim(list, " ([", " )],"); !list.empty();) {
    const std::size_t comma = std::min(list.find(','), list.size());
    entries.emplace_back(trim(list.substr(0, comma), " ", " "));
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return entries;
}

}  // namespace tussock
