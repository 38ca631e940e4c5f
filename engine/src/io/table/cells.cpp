#include "io/table/cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <locale>
#include <utility>

#include "tussock/table.h"

namespace tussock {
namespace table {
namespace {

using namespace std::string_view_literals;

char lower_letter(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

bool is_any_of(std::string_view cell, std::initializer_list<std::string_view> lower_words) {
  return std::ranges::any_of(
      lower_words, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower_letter); });
}

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = {
      text.begin(), std::ranges::find_if(text, [](char letter) { return letter < '0' || letter > '9'; })};
  text.remove_prefix(digits.size());
  return digits;
}

/// Removes the sign, and returns whether it was a minus. Ledgers write -5 as (5) or 5-.
bool take_sign(std::string_view& text) {
  if (remove_prefix(text, "+")) return false;
  if (remove_prefix(text, "-") || remove_prefix(text, "\u2212")) return true;
  const bool negative = text.ends_with('-') || (text.ends_with(')') && remove_prefix(text, "("));
  if (negative) text.remove_suffix(1);
  return negative;
}

/// The whole of `text` as a number in C's spelling.
std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (end != text.end() || error == std::errc::invalid_argument) return {};
  if (error == std::errc::result_out_of_range) {
    const bool tiny = lower_case(text).find("e-") != std::string::npos;
    return tiny ? 0 : std::numeric_limits<double>::infinity();
  }
  return value;
}

/// An unsigned number whose thousands may be grouped: 1,234.5, 1.234,5, 1 234,5 or 1'234.5.
std::optional<double> parse_magnitude(std::string_view text, char decimal) {
  std::string plain(take_digits(text));
  if (!plain.empty() && plain.size() <= 3 && plain[0] != '0') {
    for (const auto mark : {decimal == '.' ? ","sv : "."sv, " "sv, "'"sv, "\u00a0"sv, "\u202f"sv}) {
      if (!text.starts_with(mark)) continue;
      while (remove_prefix(text, mark)) {
        const std::string_view group = take_digits(text);
        if (group.size() != 3) return {};
        plain += group;
      }
      break;
    }
  }
  if (decimal == ',') {
    if (text == "," || text.starts_with('.')) return {};
    if (remove_prefix(text, ",")) plain += '.';
  }
  plain += text;
  return plain.starts_with('-') ? std::nullopt : parse_plain(plain);
}

}  // namespace

std::optional<std::size_t> plain_decimals(std::string_view cell) {
  remove_prefix(cell, "-");
  if (take_digits(cell).empty()) return {};
  const std::size_t decimals = remove_prefix(cell, ".") ? take_digits(cell).size() : 0;
  return cell.empty() ? std::optional(decimals) : std::nullopt;
}

CellKind kind_of(std::string_view cell) {
  if (plain_decimals(cell)) return CellKind::number;
  std::optional<double> value = parse_number(cell, '.');
  if (!value) value = parse_number(cell, ',');
  if (!value) return CellKind::text;
  return std::isnan(*value) ? CellKind::missing : CellKind::number;
}

bool is_missing_text(std::string_view cell) {
  return cell.empty() || cell == "NA" || is_any_of(cell, {"?", "n/a", "nan", "null", "#n/a", "<na>", "\\n"});
}

bool is_usual_label_name(std::string_view cell) { return is_any_of(cell, {"label", "target", "class", "y"}); }

std::optional<std::int64_t> exact_integer(std::string_view cell, double value) {
  if (std::abs(value) < kExactInDouble) {
    if (value != std::trunc(value)) return {};
    return static_cast<std::int64_t>(value);
  }
  remove_prefix(cell, "+");
  std::int64_t integer = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), integer);
  if (end != cell.end() || error != std::errc()) return {};
  return integer;
}

bool resembles_formula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of('\'');
  return first != std::string_view::npos && "=+-@\t\r"sv.find(cell[first]) != std::string_view::npos;
}

bool is_utf8(std::string_view text) {
  const auto& codec = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state = {};
  return std::cmp_equal(codec.length(state, bytes, bytes + text.size(), text.size()), text.size());
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lower_letter);
  return lower;
}

std::string in_quotes(std::string_view cell) {
  constexpr std::size_t kMostShown = 60;
  if (cell.size() <= kMostShown) return fmt::format("\"{}\"", cell);
  std::string_view shown = cell.substr(0, kMostShown);
  while (!is_utf8(shown)) shown.remove_suffix(1);
  return fmt::format("\"{}...\"", shown);
}

}  // namespace table

std::optional<double> parse_number(std::string_view cell, char decimal) {
  using namespace table;
  if (is_missing_text(cell) || is_any_of(cell, {"na", "none", "nil", "-", "--", "."})) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const bool negative = take_sign(cell);
  const std::optional<double> magnitude = parse_magnitude(cell, decimal);
  return magnitude && negative ? -*magnitude : magnitude;
}

}  // namespace tussock
