// Text and numbers as HTML, and the pieces that sections are built from.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tussock::page {

/// Markup. A user's text becomes this only through escape() or name().
using Html = std::string;

/// Safe between tags and in a quoted attribute.
Html escape(std::string_view text);

std::size_t count_characters(std::string_view text);

/// At most `most` characters. The middle is what goes, since long names mostly differ at their ends.
std::string shorten(std::string_view text, std::size_t most);

/// Shortened if need be, and then with more of it in a tooltip.
Html name(std::string_view text, std::size_t most = 48);

/// One line that a POSIX shell reads back as these words.
Html shell_line(std::span<const std::string> words);

/// Has the digits that keep 99.97% apart from 100%.
Html percent(double share);
/// Four significant digits, or all those of a whole number, in groups of three.
Html number(double value);
/// Such as 12k or 1.5M.
Html compact(double value, int digits);

/// The first row holds the headings, and the first column the names.
Html table(std::span<const std::vector<Html>> rows, std::string_view style = "figures");

struct Card {
  std::string_view id;
  Html title;
  Html caption;
  Html body;
};

Html card(const Card& parts);

}  // namespace tussock::page
