// Both forms are one JSON document. In the binary form each tree's arrays are replaced by their lengths, and
// follow the document as raw bytes, in the order in which it names them.
#include "io/model_file.h"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "fail.h"
#include "parse_text.h"

namespace tussock {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Feature, name, categories)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schema, features, label, classes)

namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little && sizeof(Node) == 12);

constexpr int kVersion = 1;
constexpr int kDeepestNesting = 32;
/// The line ending shows a file that was converted as text.
constexpr std::string_view kMagic = "\x89TUSSOCK\r\n";
constexpr std::string_view kLinkNames[] = {"identity", "logistic", "softmax", "average", "exponential"};

constexpr std::string_view kAbsentNames[] = {"zero", "missing"};
constexpr std::string_view kStorageNames[] = {"dense", "sparse", "sparse_with_missing"};

template <class Enum>
Enum named(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    fail_data("the model says \"{:.40}\" where one of {} is expected", name, fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

/// Prints with float's few digits, not double's. JSON has no infinity, so that becomes null.
Json to_text(float value) {
  double shortest = 0;
  const bool is_short = parse_number(fmt::format("{}", value), shortest, -1e38, 1e38);
  return is_short && static_cast<float>(shortest) == value ? shortest : double{value};
}
Json to_text(double value) { return value; }
Json to_text(const Node& node) {
  const std::uint32_t flags = (node.missing_left() ? 1 : 0) + (node.is_categorical() ? 2 : 0);
  return {node.left, node.index(), flags, to_text(node.value)};
}

std::uint64_t whole_number(const Json& json, std::uint64_t highest) {
  if (!json.is_number_unsigned() || json.get<std::uint64_t>() > highest) {
    fail_data("the model is damaged or cut off: a count or index is not from 0 to {}", highest);
  }
  return json;
}

void from_text(const Json& json, double& value) { value = json; }
void from_text(const Json& json, float& value) { value = json.is_null() ? -INFINITY : json.get<float>(); }
void from_text(const Json& json, Node& node) {
  const std::uint64_t flags = whole_number(json.at(2), 3);
  node.left = whole_number(json.at(0), ~0U);
  node.tagged_index = whole_number(json.at(1), Node::kIndexMask) |
                      ((flags & 1) != 0 ? Node::kMissingLeft : 0) |
                      ((flags & 2) != 0 ? Node::kCategorical : 0);
  from_text(json.at(3), node.value);
}

/// Calls visit(key, array) for each array of a tree, in the order of the binary form.
template <class AnyTree, class Visit>
void for_each_array(AnyTree& tree, const Visit& visit) {
  visit("nodes", tree.nodes);
  visit("gains", tree.gains);
  visit("covers", tree.covers);
  visit("leaf_vectors", tree.leaf_vectors);
}

template <class T>
Json array_to_text(const std::vector<T>& values) {
  Json array = Json::array();
  for (const T& value : values) array.push_back(to_text(value));
  return array;
}

template <class T>
void array_from_text(const Json& array, std::vector<T>& values) {
  for (const Json& value : array.get_ref<const Json::array_t&>()) from_text(value, values.emplace_back());
}

template <class T>
void take_array(std::string_view& raw, const Json& length, std::vector<T>& values) {
  values.resize(whole_number(length, raw.size() / sizeof(T)));
  const std::size_t bytes = values.size() * sizeof(T);
  raw.copy(reinterpret_cast<char*>(values.data()), bytes);
  raw.remove_prefix(bytes);
}

/// `raw` is null in the text form.
Json describe(const Ensemble& ensemble, std::vector<std::string_view>* raw) {
  Json trees = Json::array();
  for (const Tree& tree : ensemble.trees) {
    Json& entry = trees.emplace_back(Json{{"output", tree.output}, {"category_sets", tree.category_sets}});
    for_each_array(tree, [&](const char* key, const auto& values) {
      entry[key] = raw != nullptr ? Json(values.size()) : array_to_text(values);
      const auto bytes = std::as_bytes(std::span(values));
      if (raw != nullptr) raw->emplace_back(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    });
  }
  return {{"name", ensemble.name},
          {"link", kLinkNames[static_cast<int>(ensemble.link)]},
          {"base_scores", array_to_text(ensemble.base_scores)},
          {"parameters", std::map(ensemble.parameters.begin(), ensemble.parameters.end())},
          {"trees", std::move(trees)}};
}

Ensemble read_ensemble(const Json& json, std::string_view* raw) {
  Ensemble ensemble{.name = json.at("name")};
  ensemble.link = named<Link>(kLinkNames, json.at("link"));
  array_from_text(json.at("base_scores"), ensemble.base_scores);
  for (const auto& [name, value] : json.at("parameters").items())
    ensemble.parameters.emplace_back(name, value);
  for (const Json& entry : json.at("trees").get_ref<const Json::array_t&>()) {
    Tree& tree = ensemble.trees.emplace_back();
    tree.output = whole_number(entry.at("output"), ~0U);
    for (const Json& members : entry.at("category_sets")) {
      std::vector<std::uint32_t>& set = tree.category_sets.emplace_back();
      for (const Json& member : members) set.push_back(whole_number(member, ~0U));
    }
    for_each_array(tree, [&](const char* key, auto& values) {
      raw != nullptr ? take_array(*raw, entry.at(key), values) : array_from_text(entry.at(key), values);
    });
  }
  return ensemble;
}

/// Refuses deep nesting before parsing, which would spend memory on it and later overflow the stack.
Json parse(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    depth += (letter == '[' || letter == '{' ? 1 : 0) - (letter == ']' || letter == '}' ? 1 : 0);
    if (depth > kDeepestNesting) fail_data("the model nests more than {} levels deep", kDeepestNesting);
  }
  return Json::parse(text);
}

}  // namespace

std::string write_model(const Schema& schema, const std::vector<Ensemble>& ensembles,
                        const std::string& recipe, bool binary) try {
  Json document = {{"format", "tussock"}, {"version", kVersion}, {"schema", schema}};
  if (schema.absent != Absent::zero)
    document["schema"]["absent"] = kAbsentNames[static_cast<int>(schema.absent)];
  if (schema.trained_on != Storage::dense)
    document["schema"]["trained_on"] = kStorageNames[static_cast<int>(schema.trained_on)];
  document["recipe"] = recipe.empty() ? Json() : parse(recipe);
  std::vector<std::string_view> raw;
  for (const Ensemble& ensemble : ensembles) {
    document["ensembles"].push_back(describe(ensemble, binary ? &raw : nullptr));
  }
  std::string bytes = std::string(binary ? kMagic : "") + document.dump() + '\n';
  std::size_t size = bytes.size();
  for (const std::string_view array : raw) size += array.size();
  bytes.reserve(size);
  for (const std::string_view array : raw) bytes += array;
  return bytes;
} catch (const Json::exception& error) {
  fail_data("the model's names must be UTF-8 and its recipe JSON: {}", error.what());
}

StoredModel read_model(std::string_view bytes) try {
  const bool binary = bytes.starts_with(kMagic);
  std::string_view raw;
  if (binary) {
    bytes.remove_prefix(kMagic.size());
    const std::size_t line_end = bytes.find('\n');
    if (line_end == std::string_view::npos) fail_data("the model is cut off");
    raw = bytes.substr(line_end + 1);
    bytes = bytes.substr(0, line_end);
  }
  const Json document = parse(bytes);
  if (!document.contains("format") || document.at("format") != "tussock")
    fail_data("this is not a Tussock model");
  if (document.at("version") != kVersion) {
    fail_data("the model has format version {}, and this Tussock reads version {}; upgrade Tussock",
              document.at("version").dump(), kVersion);
  }
  const Json& recipe = document.at("recipe");
  StoredModel model{document.at("schema"), {}, recipe.is_null() ? "" : recipe.dump()};
  model.schema.absent = named<Absent>(kAbsentNames, document.at("schema").value("absent", "zero"));
  model.schema.trained_on = named<Storage>(kStorageNames, document.at("schema").value("trained_on", "dense"));
  for (const Json& ensemble : document.at("ensembles")) {
    model.ensembles.push_back(read_ensemble(ensemble, binary ? &raw : nullptr));
  }
  if (!raw.empty()) fail_data("the model is damaged: {} bytes follow its last tree", raw.size());
  return model;
} catch (const Json::exception& error) {
  fail_data("this is not a Tussock model, or it is damaged or cut off ({:.200})", error.what());
}

}  // namespace tussock
