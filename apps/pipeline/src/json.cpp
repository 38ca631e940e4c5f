// All of the pipeline's JSON, in one file because the header is slow to compile.
#include <nlohmann/json.hpp>

#include "fail.h"
#include "slices.h"
#include "tussock/explain.h"
#include "tussock/file.h"
#include "tussock/inspect.h"
#include "tussock/replay.h"
#include "tussock/survey.h"
#include "tussock/tune.h"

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
  if (scores.ranked) return {{"ndcg@10", scores.ndcg}, {"map@10", scores.mean_average_precision}};
  if (scores.per_class.empty()) return {{"rmse", scores.rmse}, {"mae", scores.mae}, {"r2", scores.r2}};
  return {{"accuracy", scores.accuracy},
          {"balanced_accuracy", scores.balanced_accuracy},
          {"macro_f1", scores.macro_f1},
          {"log_loss", scores.log_loss}};
}

/// Numbers are written as numbers, unless reading them back would change their text.
Json settings_json(const ParameterList& settings) {
  Json json = Json::object();
  for (const auto& [name, text] : settings) {
    const Json number = parse_number(text) ? Json::parse(text, nullptr, false) : Json();
    const Json value = number.is_number() && number.dump() == text ? number : Json(text);
    if (std::ranges::count(settings, name, &ParameterList::value_type::first) > 1) {
      json[name].push_back(value);
    } else {
      json[name] = value;
    }
  }
  return json;
}

Json slices_json(std::span<const Slice> slices) {
  Json json;
  for (const Slice& slice : slices) {
    json[slice.name] = {{"accuracy", slice.accuracy},
                        {"balanced_accuracy", slice.balanced_accuracy},
                        {"accuracy_range", {slice.lowest_accuracy, slice.highest_accuracy}},
                        {"support", count_json(slice.support)}};
  }
  return json;
}

Json known_if_positive(double value) { return value > 0 ? Json(value) : Json(); }

Json column_json(const ColumnSurvey& column) {
  Json json = {{"name", column.name}, {"use", column.use}};
  if (!column.is_measured()) return json;
  json.update({{"missing", column.missing}, {"constant", column.is_constant()}});
  json.update(column.categories > 0 ? Json{{"categories", column.categories}}
                                    : Json{{"min", column.lowest}, {"max", column.highest}});
  if (column.rate > 0) json["rate_hz"] = column.rate;
  return json;
}

Json recording_json(const RecordingSurvey& recording) {
  return {{"name", recording.name},
          {"label", recording.label},
          {"seconds", known_if_positive(recording.seconds)},
          {"rate_hz", known_if_positive(recording.rate)},
          {"uneven_steps", recording.repairs.jittered},
          {"repeats", recording.repairs.out_of_order},
          {"short_gaps", recording.repairs.short_gaps},
          {"long_gaps", recording.repairs.long_gaps},
          {"lacks", recording.lacks},
          {"constant", recording.flat},
          {"overlaps", recording.shares_samples}};
}

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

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

std::string config_text(const ParameterList& settings) { return settings_json(settings).dump(2) + "\n"; }

std::string json_report(const Tuning& tuning) {
  Json json = Json::parse(json_report(tuning.winner));
  json["defaults"] = headline_json(tuning.defaults.scores);
  if (!tuning.metric_values.empty()) {
    json[tuning.metric] = tuning.metric_values[0];
    json["defaults"][tuning.metric] = tuning.metric_values[1];
  }
  json["settings"] = settings_json(tuning.settings);
  json["trials"] = tuning.trials;
  json["fits"] = tuning.fits;
  return text_of(json) + "\n";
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
    if (!evaluation.repeats.empty())
      json["per_class"][evaluation.classes[index]]["recall_range"] = recall_range(evaluation, index);
    for (const double count : scores.confusion[index]) json["confusion"][index].push_back(count_json(count));
  }
  json["split"] = evaluation.split;
  json["rows"] = evaluation.rows;
  for (const Scores& repeat : evaluation.repeats) json["per_repeat"].push_back(headline_json(repeat));
  for (const Scores& fold : evaluation.folds) json["per_fold"].push_back(headline_json(fold));
  if (!evaluation.recordings.empty()) json["per_recording"] = slices_json(evaluation.recordings);
  if (!evaluation.speed_bands.empty()) json["per_speed"] = slices_json(evaluation.speed_bands);
  return text_of(json) + "\n";
}

std::string json_summary(const Model& model) {
  const Schema& schema = model.schema();
  Json json = {{"features", Json::array()},
               {"categories", Json::object()},
               {"label", schema.label},
               {"classes", schema.classes},
               {"recipe", model.recipe().empty() ? Json() : parse_json(write_recipe(recipe_of(model)))},
               {"bytes", model.serialize(ModelFormat::binary).size()},
               {"feature_importances", feature_importances(model)}};
  json["cover_importances"] = feature_importances(model, 0, Importance::cover);
  json["count_importances"] = feature_importances(model, 0, Importance::count);
  for (const Feature& feature : schema.features) {
    json["features"].push_back(feature.name);
    if (!feature.categories.empty()) json["categories"][feature.name] = feature.categories;
  }
  for (std::size_t at = 0; at < model.ensembles().size(); ++at) {
    const Ensemble& ensemble = model.ensembles()[at];
    Json parameters = Json::object();
    for (const auto& [name, value] : ensemble.parameters) parameters[name] = value;
    json["ensembles"].push_back({{"name", ensemble.name},
                                 {"trees", ensemble.trees.size()},
                                 {"nodes", count_nodes(ensemble)},
                                 {"parameters", parameters},
                                 {"feature_importances", feature_importances(model, at)}});
  }
  return text_of(json) + "\n";
}

std::string json_survey(const Survey& survey) {
  Json json = {{"form", survey.form}, {"rows", survey.rows}, {"columns", Json::array()}};
  if (!survey.recordings.empty()) json["rate_hz"] = known_if_positive(survey.rate);
  for (const ColumnSurvey& column : survey.columns) {
    json["columns"].push_back(column.name);
    json["per_column"].push_back(column_json(column));
  }
  for (const ClassSurvey& entry : survey.classes) {
    json["classes"].push_back(entry.name);
    json["per_class"][entry.name] = survey.recordings.empty()
                                        ? Json{{"rows", entry.examples}}
                                        : Json{{"windows", entry.examples}, {"recordings", entry.recordings}};
  }
  for (const RecordingSurvey& recording : survey.recordings)
    json["recordings"].push_back(recording_json(recording));
  json.update({{"bad_cells", survey.bad_cells},
               {"findings", survey.findings},
               {"trainable", survey.trainable},
               {"training", survey.training}});
  return text_of(json) + "\n";
}

std::string json_line(const Decision& decision, std::span<const std::string> classes,
                      const std::string& recording) {
  // Numbers are written by fmt, which gives a float32 its own shortest digits rather than a double's.
  std::string line = fmt::format(R"({{"time":{},"label":{},"probabilities":{{)",
                                 static_cast<double>(decision.stamp) / 1e9, text_of(decision.label));
  for (std::size_t at = 0; at < decision.probabilities.size(); ++at) {
    const float probability = decision.probabilities[at];
    line += fmt::format("{}{}:{}", at > 0 ? "," : "", text_of(classes[at]),
                        std::isfinite(probability) ? fmt::format("{}", probability) : "null");
  }
  return line + (recording.empty() ? "}}\n" : R"(},"recording":)" + text_of(recording) + "}\n");
}

}  // namespace tussock
