#include "markup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tussock::page {
namespace {

constexpr std::size_t kMostInTooltip = 200;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

std::size_t offset_of_character(std::string_view text, std::size_t character) {
  std::size_t at = 0;
  while (at < text.size() && !(starts_character(text[at]) && character-- == 0)) ++at;
  return at;
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char byte : word) quoted += byte == '\'' ? "'\\''" : std::string(1, byte);
  return quoted + "'";
}

}  // namespace

Html escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'\r";
  Html html;
  for (const char byte : text) {
    if (kSpecial.find(byte) == std::string_view::npos) {
      html += byte;
    } else {
      html += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return html;
}

std::size_t count_characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string shorten(std::string_view text, std::size_t most) {
  const std::size_t length = count_characters(text);
  if (length <= most) return std::string(text);
  return fmt::format("{}…{}", text.substr(0, offset_of_character(text, most / 2)),
                     text.substr(offset_of_character(text, length - (most - 1) / 2)));
}

Html name(std::string_view text, std::size_t most) {
  if (count_characters(text) <= most) return escape(text);
  return fmt::format(R"(<span title="{}">{}</span>)", escape(shorten(text, kMostInTooltip)),
                     escape(shorten(text, most)));
}

Html shell_line(std::span<const std::string> words) {
  // A box for each word keeps the browser from breaking a line at a flag's dashes.
  std::vector<Html> boxes;
  for (const std::string& word : words)
    boxes.push_back(fmt::format("<kbd>{}</kbd>", escape(shell_word(word))));
  return fmt::format("<pre>{}</pre>", fmt::join(boxes, " "));
}

Html percent(double share) {
  constexpr int kMostDecimals = 4;
  const double to_edge = std::min(share, 1 - share);
  const int decimals =
      to_edge > 0 ? std::clamp(static_cast<int>(std::ceil(-std::log10(100 * to_edge))), 1, kMostDecimals) : 0;
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

Html number(double value) {
  const double size = std::abs(value);
  if (!(size >= 1e3 && size < 1e10)) return fmt::format("{:.4g}", value);
  return fmt::format("{}{}", value < 0 ? "-" : "", fmt::group_digits(std::llround(size)));
}

Html compact(double value, int digits) {
  for (const auto& [unit, suffix] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
    // A value that would round up to the unit, such as 999,999, is told in it.
    const double size = std::abs(value) / unit;
    if (size >= 1 - std::pow(0.1, digits) / 2 && size < 1e3)
      return fmt::format("{:.{}g}{}", value / unit, digits, suffix);
  }
  return fmt::format("{:.{}g}", value, digits);
}

Html table(std::span<const std::vector<Html>> rows, std::string_view style) {
  Html html = fmt::format(R"(<table class="{}">)", style);
  for (const std::vector<Html>& row : rows) {
    const bool heads = &row == rows.data();
    html += fmt::format("<tr><{0}>{1}</{0}></tr>\n", heads ? "th" : "td",
                        fmt::join(row, heads ? "</th><th>" : "</td><td>"));
  }
  return html + "</table>";
}

Html card(const Card& parts) {
  return fmt::format("<section id=\"{}\"><h2>{}</h2>{}\n{}</section>\n", parts.id, parts.title,
                     parts.caption.empty() ? "" : "<p>" + parts.caption + "</p>", parts.body);
}

}  // namespace tussock::page
