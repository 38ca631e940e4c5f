// Parses XGBoost's two encodings of one document, without trusting either.
#pragma once

#include <nlohmann/json.hpp>

#include "fail.h"

namespace tussock::xgboost {

/// Reading a threshold as a double first could round it twice.
using Json =
    nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, float>;

/// An object's first key follows the type of its length.
inline bool is_ubjson(std::string_view bytes) {
  return bytes.size() > 1 && bytes[0] == '{' && std::string_view("iUIlL").find(bytes[1]) != std::string::npos;
}

/// A first pass that builds nothing. UBJSON can claim billions of values in ten bytes, and nesting without
/// end would overflow the parser's stack.
class SizeGuard final : public nlohmann::json_sax<Json> {
 public:
  explicit SizeGuard(std::size_t bytes) : values_left_(bytes) {}

  bool null() override { return count(); }
  bool boolean(bool) override { return count(); }
  bool number_integer(std::int64_t) override { return count(); }
  bool number_unsigned(std::uint64_t) override { return count(); }
  bool number_float(float, const std::string&) override { return count(); }
  bool string(std::string&) override { return count(); }
  bool binary(binary_t&) override { return count(); }
  bool key(std::string&) override { return true; }
  bool start_object(std::size_t) override { return nest(1); }
  bool end_object() override { return nest(-1); }
  bool start_array(std::size_t) override { return nest(1); }
  bool end_array() override { return nest(-1); }
  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override { throw error; }

 private:
  static constexpr int kDeepestNesting = 32;

  bool count() {
    if (values_left_-- == 0) fail_data("the XGBoost model claims more values than it has bytes");
    return true;
  }
  bool nest(int levels) {
    depth_ += levels;
    if (depth_ > kDeepestNesting) fail_data("the model nests more than {} levels deep", kDeepestNesting);
    return true;
  }

  std::size_t values_left_;
  int depth_ = 0;
};

/// XGBoost writes NaN and infinities as bare words, which JSON lacks. This turns them into strings.
inline std::string quote_special_numbers(std::string_view text) {
  std::string quoted;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') in_string = !in_string;
    if (in_string || (letter != '-' && letter != 'I' && letter != 'N')) continue;
    for (const std::string_view word : {"-Infinity", "Infinity", "NaN"}) {
      if (!text.substr(at).starts_with(word)) continue;
      quoted += fmt::format("{}\"{}\"", text.substr(copied, at - copied), word);
      copied = at + word.size();
      at = copied - 1;
      break;
    }
  }
  return quoted.append(text.substr(copied));
}

inline Json parse_document(std::string_view bytes) {
  const bool binary = is_ubjson(bytes);
  const std::string input = binary ? std::string(bytes) : quote_special_numbers(bytes);
  SizeGuard guard(input.size());
  Json::sax_parse(input, &guard, binary ? Json::input_format_t::ubjson : Json::input_format_t::json);
  return binary ? Json::from_ubjson(input) : Json::parse(input);
}

}  // namespace tussock::xgboost
