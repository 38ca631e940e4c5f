// All of the pipeline's JSON, in one file because the header is slow to compile.
#include <nlohmann/json.hpp>

#include "fail.h"
#include "tussock/evaluate.h"
#include "tussock/file.h"

namespace tussock {

// NOLINTNEXTLINE(readability-identifier-naming): the macro names its own functions.
NLOHMANN_JSON_SERIALIZE_ENUM(Role, {{Role::none, nullptr},
                                    {Role::vertical, "vertical"},
                                    {Role::speed, "speed"},
                                    {Role::current, "current"}})

namespace {

using Json = nlohmann::ordered_json;

/// Neither a recipe nor a configuration nests deeper, and copying or printing a value recurses.
constexpr int kDeepestJson = 8;

Json parse_json(std::string_view text) {
  return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepestJson) throw std::length_error("it is nested too deeply");
    return true;
  });
}

std::string setting_text(const Json& value) {
  if (value.is_string()) return value;
  if (!value.is_object()) return value.dump();
  std::string pairs;
  for (const auto& [key, entry] : value.items())
    pairs += (pairs.empty() ? "" : ",") + key + ":" + entry.dump();
  return pairs;
}

/// Counts are written as integers; sums of weights may not be.
Json count_json(double count) {
  constexpr double kLargestExact = 0x1p53;
  return count < kLargestExact && count == std::trunc(count) ? Json(static_cast<std::int64_t>(count))
                                                             : Json(count);
}

Json headline_json(const Scores& scores) {
  if (scores.per_class.empty()) return {{"rmse", scores.rmse}, {"mae", scores.mae}, {"r2", scores.r2}};
  return {{"accuracy", scores.accuracy},
          {"balanced_accuracy", scores.balanced_accuracy},
          {"macro_f1", scores.macro_f1},
          {"log_loss", scores.log_loss}};
}

}  // namespace

std::string write_recipe(const FittedRecipe& recipe) {
  Json json = {{"name", recipe.name},
               {"window", recipe.layout.window},
               {"hop", recipe.layout.hop},
               {"assumed_rate", recipe.assumed_rate},
               {"series", recipe.series}};
  for (const ChannelLayout& channel : recipe.layout.channels) {
    json["channels"].push_back({{"name", channel.name}, {"rate", channel.rate}});
    if (channel.role != Role::none) json["channels"].back()["role"] = channel.role;
  }
  if (recipe.critical_speed) json["critical_speed"] = *recipe.critical_speed;
  return json.dump();
}

FittedRecipe read_recipe(std::string_view text) {
  try {
    const Json json = parse_json(text);
    FittedRecipe recipe{.name = find_recipe(json.at("name").get<std::string>()).name,
                        .layout = {.window = json.at("window"), .hop = json.at("hop")},
                        .assumed_rate = json.at("assumed_rate"),
                        .series = json.at("series")};
    for (const Json& channel : json.at("channels")) {
      recipe.layout.channels.push_back(
          {channel.at("name"), channel.at("rate"), channel.value("role", Role::none)});
    }
    if (json.contains("critical_speed")) recipe.critical_speed = json["critical_speed"].get<double>();
    check_layout(recipe.layout);
    return recipe;
  } catch (const std::exception& error) {
    fail_data("the model's recipe cannot be used: {}", error.what());
  }
}

ParameterList read_config(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  Json json;
  try {
    json = parse_json(text);
  } catch (const std::exception& error) {
    fail_usage("{}: {}", path.string(), error.what());
  }
  if (!json.is_object()) fail_usage("{}: expected an object, such as {{\"max_depth\": 4}}", path.string());
  ParameterList settings;
  for (const auto& [name, value] : json.items()) {
    if (value.is_null()) continue;
    for (const Json& entry : value.is_array() ? value : Json::array({value})) {
      settings.emplace_back(name, setting_text(entry));
    }
  }
  return settings;
}

std::string json_report(const Evaluation& evaluation) {
  const Scores& scores = evaluation.scores;
  Json json = headline_json(scores);
  if (!evaluation.classes.empty()) json["classes"] = evaluation.classes;
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    const ClassScores& entry = scores.per_class[index];
    json["per_class"][evaluation.classes[index]] = {{"precision", entry.precision},
                                                    {"recall", entry.recall},
                                                    {"f1", entry.f1},
                                                    {"support", count_json(entry.support)}};
    for (const double count : scores.confusion[index]) json["confusion"][index].push_back(count_json(count));
  }
  json["split"] = evaluation.split;
  json["rows"] = evaluation.rows;
  for (const Scores& repeat : evaluation.repeats) json["per_repeat"].push_back(headline_json(repeat));
  for (const Scores& fold : evaluation.folds) json["per_fold"].push_back(headline_json(fold));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tussock
