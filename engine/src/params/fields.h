// The kinds of value that a parameter can hold, each able to parse and print its member of Params.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "fail.h"
#include "parse_text.h"
#include "tussock/params.h"

namespace tussock {

struct Field {
  std::string accepted;
  /// Returns false if the text is not an accepted value.
  std::function<bool(Params&, std::string_view)> parse;
  std::function<std::string(const Params&)> print;
};

enum class Lowest { included, excluded };

template <class T>
Field number(T Params::* member, double lowest, double highest, Lowest bound = Lowest::included) {
  std::string accepted = fmt::format("{} {} {}", std::is_integral_v<T> ? "a whole number" : "a number",
                                     bound == Lowest::included ? "from" : "above", lowest);
  if (highest < std::numeric_limits<float>::max()) accepted += fmt::format(" up to {}", highest);
  return {accepted,
          [=](Params& params, std::string_view text) {
            T value = 0;
            if (!parse_number(text, value, lowest, highest)) return false;
            if (bound == Lowest::excluded && value == lowest) return false;
            params.*member = value;
            return true;
          },
          [=](const Params& params) { return fmt::format("{}", params.*member); }};
}

/// A number, or "auto" for none.
template <class T>
Field optional_field(std::optional<T> Params::* member, double lowest, double highest) {
  return {fmt::format("auto or {} from {} up to {}", std::is_integral_v<T> ? "a whole number" : "a number",
                      lowest, highest),
          [=](Params& params, std::string_view text) {
            T value = 0;
            if (text != "auto" && !parse_number(text, value, lowest, highest)) return false;
            params.*member = text == "auto" ? std::nullopt : std::optional(value);
            return true;
          },
          [=](const Params& params) {
            const std::optional<T>& value = params.*member;
            return value ? fmt::format("{}", *value) : "auto";
          }};
}

template <class T>
using Spellings = std::vector<std::pair<std::string, std::type_identity_t<T>>>;

/// One of `names`. `synonyms` are accepted too, but never shown.
template <class T>
Field choice(T Params::* member, Spellings<T> names, const Spellings<T>& synonyms = {}) {
  std::string accepted = "one of";
  for (const auto& [name, value] : names) accepted += (name == names.front().first ? " " : ", ") + name;
  names.insert(names.end(), synonyms.begin(), synonyms.end());
  using Spelling = std::pair<std::string, T>;
  return {accepted,
          [=](Params& params, std::string_view text) {
            const auto found = std::ranges::find(names, text, &Spelling::first);
            if (found != names.end()) params.*member = found->second;
            return found != names.end();
          },
          [=](const Params& params) {
            const auto found = std::ranges::find(names, params.*member, &Spelling::second);
            return found != names.end() ? found->first : std::string("?");
          }};
}

/// Text that is checked where it is used, because its meaning depends on the data or the machine.
inline Field text(std::string Params::* member, const std::string& accepted) {
  return {accepted,
          [=](Params& params, std::string_view value) {
            params.*member = value;
            return true;
          },
          [=](const Params& params) { return params.*member; }};
}

/// A setting of another library that asks for what Tussock does anyway.
inline Field already_true(const std::vector<std::string>& values) {
  return {fmt::format("{}", fmt::join(values, " or ")),
          [=](Params&, std::string_view value) { return std::ranges::count(values, value) > 0; },
          [=](const Params&) { return values.front(); }};
}

}  // namespace tussock
