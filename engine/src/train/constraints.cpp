#include "train/constraints.h"

#include <nlohmann/json.hpp>

#include "fail.h"
#include "parse_text.h"
#include "tussock/spelling.h"

namespace tussock {
namespace {

/// By name, or else by position from 0 as in XGBoost.
std::size_t find_feature(const std::string& word, const Schema& schema, const char* parameter) {
  const auto named = std::ranges::find(schema.features, word, &Feature::name);
  if (named != schema.features.end()) return named - schema.features.begin();
  std::size_t position = 0;
  if (parse_number(word, position, 0, static_cast<double>(schema.features.size()) - 1)) return position;
  std::vector<std::string> names(schema.features.size());
  std::ranges::transform(schema.features, names.begin(), &Feature::name);
  fail_usage("{}: there is no feature \"{}\"{}", parameter, word, did_you_mean(word, names));
}

void read_directions(const std::string& list, const Schema& schema, std::vector<FeatureRule>& rules) {
  const std::vector<std::string> entries = split_list(list);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const std::size_t colon = entries[at].rfind(':');
    if (colon == std::string::npos && entries.size() != rules.size()) {
      fail_usage(
          "monotone_constraints lists {} directions for {} features; list all, or name them as FEATURE:1",
          entries.size(), rules.size());
    }
    const std::size_t feature = colon == std::string::npos ? at
                                                           : find_feature(entries[at].substr(0, colon),
                                                                          schema, "monotone_constraints");
    if (!parse_number(std::string_view(entries[at]).substr(colon + 1), rules[feature].direction, -1, 1)) {
      fail_usage("monotone_constraints must give 1, 0 or -1 for a feature, not \"{}\"", entries[at]);
    }
    if (rules[feature].direction != 0 && !schema.features[feature].categories.empty()) {
      fail_usage("monotone_constraints: the categories of \"{}\" have no order",
                 schema.features[feature].name);
    }
  }
}

void read_groups(const std::string& text, const Schema& schema, std::vector<FeatureRule>& rules) {
  using Json = nlohmann::json;
  const auto refuse = [&] {
    fail_usage(
        R"(interaction_constraints must be up to {} lists of features, such as [[0,1],["speed","load"]], not {:.80})",
        GroupMask::kMostGroups, text);
  };
  const auto is_shallow = [&](int depth, Json::parse_event_t, Json&) {
    return depth <= 2 || (refuse(), false);
  };
  const Json groups = Json::parse(text, is_shallow, false);
  if (!groups.is_array() || groups.size() > GroupMask::kMostGroups) refuse();
  if (groups.empty()) return;
  for (FeatureRule& rule : rules) std::ranges::fill(rule.groups.words, 0);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (!groups[group].is_array()) refuse();
    for (const Json& member : groups[group]) {
      const bool is_position = member.is_number_unsigned() && member < rules.size();
      const std::size_t feature =
          is_position ? member.get<std::size_t>()
                      : find_feature(member.is_string() ? member.get<std::string>() : member.dump(), schema,
                                     "interaction_constraints");
      rules[feature].groups.words[group / 64] |= std::uint64_t{1} << group % 64;
    }
  }
}

}  // namespace

std::vector<FeatureRule> read_constraints(const Params& params, const Schema& schema) {
  if (params.monotone_constraints.empty() && params.interaction_constraints.empty()) return {};
  std::vector<FeatureRule> rules(schema.features.size());
  read_directions(params.monotone_constraints, schema, rules);
  if (!params.interaction_constraints.empty()) read_groups(params.interaction_constraints, schema, rules);
  return rules;
}

}  // namespace tussock
