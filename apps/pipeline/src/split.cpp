#include "tussock/split.h"

#include <cmath>

#include "fail.h"
#include "tussock/table.h"

namespace tussock {

Split parse_split(std::string_view text) {
  const std::string_view argument = text.substr(text.find(':') + 1);
  if (text == "recording") return {Split::Kind::recording};
  if (text == "random") return {Split::Kind::random};
  if (text.starts_with("group:") && !argument.empty()) {
    return {.kind = Split::Kind::group, .column = std::string(argument)};
  }
  const double seconds = parse_number(argument).value_or(0);
  if (text.starts_with("block:") && seconds > 0 && std::isfinite(seconds))
    return {Split::Kind::block, seconds};
  fail_usage("--split must be recording, block:SECONDS, group:COLUMN or random, not \"{}\"", text);
}

std::string split_name(const Split& split) {
  if (split.kind == Split::Kind::block) return fmt::format("block:{}", split.block);
  if (split.kind == Split::Kind::group) return "group:" + split.column;
  return split.kind == Split::Kind::random ? "random" : "recording";
}

}  // namespace tussock
