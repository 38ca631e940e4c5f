// Helps with names that were mistyped.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tussock {

/// The candidate that is fewest edits from `word`. Empty if there are none.
std::string nearest_word(std::string_view word, std::span<const std::string> candidates);

/// The end of a message, such as "; did you mean max_depth?". Empty if no candidate is close.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates,
                         std::string_view quote = "");

}  // namespace tussock
