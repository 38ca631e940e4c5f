#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>

namespace tussock {

/// "a, b, c and 4 more", for messages.
inline std::string list_some(std::span<const std::string> names) {
  constexpr std::size_t kMostListed = 6;
  const std::size_t listed = std::min(names.size(), kMostListed);
  std::string text = fmt::format("{}", fmt::join(names.first(listed), ", "));
  if (listed < names.size()) text += fmt::format(" and {} more", names.size() - listed);
  return text;
}

}  // namespace tussock
