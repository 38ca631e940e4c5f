// What the text of one cell means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tussock::table {

/// Float32 holds every integer up to this size, and double every one up to the next.
constexpr double kExactInFloat = 0x1p24;
constexpr double kExactInDouble = 0x1p53;

constexpr const char* kNotUtf8 = "the text is not UTF-8; save the file again in that encoding";

enum class CellKind { missing, number, text };

/// A number counts whichever decimal mark it uses, so that the wrong mark is an error and not a category.
CellKind kind_of(std::string_view cell);

/// The digits after the point, if the cell is spelt as simply as -12.345. Far quicker than parsing it.
std::optional<std::size_t> plain_decimals(std::string_view cell);

/// The rule that makes a column numeric. A tie counts, because stray text is then reported.
inline bool mostly_numbers(std::size_t numbers, std::size_t texts) { return numbers >= texts; }

/// Stricter than in a column of numbers, because "none" and "-" are common names of categories.
bool is_missing_text(std::string_view cell);

bool is_usual_label_name(std::string_view cell);

/// `value` is what parse_number() made of `cell`. Digits alone are read again, as a double may not hold them.
std::optional<std::int64_t> exact_integer(std::string_view cell, double value);

/// Whether the cell, after any apostrophes, starts as a spreadsheet's formula does.
bool resembles_formula(std::string_view cell);

bool is_utf8(std::string_view text);

/// Changes ASCII letters only, so that the locale plays no part.
std::string lower_case(std::string_view text);

/// In quotes, and cut short if it is long, for a message.
std::string in_quotes(std::string_view cell);

}  // namespace tussock::table
