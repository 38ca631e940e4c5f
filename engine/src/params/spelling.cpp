#include "tussock/spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tussock {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(costs[at], std::min({replaced, costs[at] + 1, costs[at - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::string nearest_word(std::string_view word, std::span<const std::string> candidates) {
  if (candidates.empty()) return {};
  return *std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return edit_distance(word, candidate); });
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates,
                         std::string_view quote) {
  const std::string nearest = nearest_word(word, candidates);
  const bool close = edit_distance(word, nearest) <= std::max<std::size_t>(2, word.size() / 3);
  if (nearest.empty() || !(close || nearest.find(word) != std::string::npos)) return {};
  return fmt::format("; did you mean {0}{1}{0}?", quote, nearest);
}

}  // namespace tussock
