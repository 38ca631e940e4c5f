// A model as C99: constant tables, which stay in a microcontroller's flash, and a short walk over them.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/interchange/formats.h"

namespace tussock {
namespace {

constexpr std::string_view kPreamble =
    R"(/* A model exported by Tussock. It needs no library, heap or start-up.
 *
 *   void tussock_model_predict(const float *features, float *prediction);
 *
 * takes {features} features, in the order of tussock_model_feature_names, and writes {width} values: a probability
 * for each of tussock_model_class_names, or the amounts of a regression. NaN is a missing value. A category
 * is its position in tussock_model_categories_N, where N is the feature's position. Lists end with 0.
 * To link several models, compile each with its own -D'TUSSOCK_MODEL(name)=prefix_##name'.
 */
#include <stdint.h>

#ifndef TUSSOCK_MODEL
#define TUSSOCK_MODEL(name) tussock_model_##name
#endif

#define OUTPUTS {outputs}u
#define TREES {trees}u
#define MISSING_LEFT {missing_left:#x}u
#define CATEGORICAL {categorical:#x}u

/* left is 0 in a leaf. feature also holds the two flags. value is a float's bits, or a place in the pool. */
typedef struct {{ uint{bits}_t left, feature; uint32_t value; }} node;
/* output is OUTPUTS if the leaves are vectors. */
typedef struct {{ uint32_t root, output; }} tree;

)";

constexpr std::string_view kWalk = R"(
typedef union { uint32_t bits; float value; } word;

static float from_bits(uint32_t bits) {
  word both;
  both.bits = bits;
  return both.value;
}

static int goes_left(const node *split, float value) {
  word both;
  uint32_t at;
  both.value = value;
  /* Testing the bits survives -ffast-math. */
  if ((both.bits & 0x7fffffffu) > 0x7f800000u) return (split->feature & MISSING_LEFT) != 0;
  if (!(split->feature & CATEGORICAL)) return value < from_bits(split->value);
  for (at = 1; at <= pool[split->value]; ++at) {
    if ((float)pool[split->value + at] == value) return 0;
  }
  return 1;
}

static void add_trees(const float *features, float *sums) {
  uint32_t t, k;
  for (k = 0; k < OUTPUTS; ++k) sums[k] = from_bits(pool[k]);
  for (t = 0; t != TREES; ++t) {
    const node *root = nodes + trees[t].root, *at = root;
    while (at->left) at = root + at->left + !goes_left(at, features[at->feature & (CATEGORICAL - 1)]);
    if (trees[t].output < OUTPUTS) {
      sums[trees[t].output] += from_bits(at->value);
    } else {
      for (k = 0; k < OUTPUTS; ++k) sums[k] += from_bits(pool[at->value + k]);
    }
  }
}
)";

/// The series of core/elementary.h, with a rounding that survives -ffast-math.
constexpr std::string_view kExponential = R"(
static float exponential(float x) {
  static const float terms[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f};
  float rest, series = 1.0f / 5040;
  int twos, at;
  x = x < -80.0f ? -80.0f : x > 80.0f ? 80.0f : x;
  twos = (int)(x * 1.44269504f + (x < 0 ? -0.5f : 0.5f));
  rest = (x - (float)twos * 0.693359375f) - (float)twos * -2.12194440e-4f;
  for (at = 0; at < 7; ++at) series = series * rest + terms[at];
  return series * from_bits((uint32_t)(twos + 127) << 23);
}
)";

std::string_view link_statements(Link link) {
  switch (link) {
    case Link::identity:
      break;
    case Link::logistic:
      return R"(  prediction[1] = 1 / (1 + exponential(-prediction[0]));
  prediction[0] = 1 / (1 + exponential(prediction[0]));
)";
    case Link::softmax:
      return R"(  float highest = prediction[0], total = 0;
  for (uint32_t k = 1; k < OUTPUTS; ++k) highest = prediction[k] > highest ? prediction[k] : highest;
  for (uint32_t k = 0; k < OUTPUTS; ++k) total += prediction[k] = exponential(prediction[k] - highest);
  for (uint32_t k = 0; k < OUTPUTS; ++k) prediction[k] /= total;
)";
    case Link::exponential:
      return "  for (uint32_t k = 0; k < OUTPUTS; ++k) prediction[k] = exponential(prediction[k]);\n";
    case Link::average:
      return "  for (uint32_t k = 0; k < OUTPUTS; ++k) prediction[k] /= (float)TREES;\n";
  }
  return "";
}

/// Anything that could end the literal, form a trigraph or depend on the encoding is written in octal.
std::string name_list(std::string_view symbol, const std::vector<std::string>& names) {
  std::string text = fmt::format("const char *const TUSSOCK_MODEL({})[] = {{\n", symbol);
  for (const std::string& name : names) {
    text += "  \"";
    for (const unsigned char byte : name) {
      const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
      text += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
    }
    text += "\",\n";
  }
  return text + "  0};\n";
}

std::string write_names(const Schema& schema) {
  std::vector<std::string> features;
  std::string categories;
  for (const Feature& feature : schema.features) {
    if (!feature.categories.empty()) {
      categories += name_list(fmt::format("categories_{}", features.size()), feature.categories);
    }
    features.push_back(feature.name);
  }
  return name_list("feature_names", features) + name_list("class_names", schema.classes) + categories;
}

/// The pool holds the base scores, and then each tree's leaf vectors and category sets, a set after its size.
std::string write_tables(const Ensemble& ensemble, std::uint32_t missing_left, std::uint32_t categorical) {
  std::vector<std::uint32_t> pool;
  const auto add_floats = [&](const std::vector<float>& values) {
    for (const float value : values) pool.push_back(std::bit_cast<std::uint32_t>(value));
  };
  add_floats(ensemble.base_scores);
  std::string trees, nodes;
  std::size_t root = 0;
  for (const Tree& tree : ensemble.trees) {
    const bool vectors = !tree.leaf_vectors.empty();
    trees += fmt::format("{{{},{}}},\n", root, vectors ? ensemble.outputs() : tree.output);
    root += tree.nodes.size();
    const std::size_t first_vector = pool.size();
    add_floats(tree.leaf_vectors);
    for (const Node& node : tree.nodes) {
      std::size_t value = std::bit_cast<std::uint32_t>(node.value);
      if (node.is_leaf() && vectors) value = first_vector + node.index() * ensemble.outputs();
      if (node.is_categorical()) {
        const std::vector<std::uint32_t>& set = tree.category_sets[static_cast<std::size_t>(node.value)];
        value = pool.size();
        pool.push_back(set.size());
        pool.insert(pool.end(), set.begin(), set.end());
      }
      const std::uint32_t flags =
          (node.missing_left() ? missing_left : 0) | (node.is_categorical() ? categorical : 0);
      nodes += fmt::format("{{{},{},{:#x}}},\n", node.left, node.is_leaf() ? 0 : node.index() | flags, value);
    }
  }
  // C has no empty arrays, so these end with an entry that is never read.
  return fmt::format(
      "\nstatic const tree trees[] = {{\n{}{{0,0}}}};\n"
      "static const node nodes[] = {{\n{}{{0,0,0}}}};\n"
      "static const uint32_t pool[] = {{\n{:#x}}};\n",
      trees, nodes, fmt::join(pool, ",\n"));
}

}  // namespace

std::string write_c_source(const Schema& schema, const Ensemble& ensemble, std::size_t prediction_width) {
  const bool small =
      schema.features.size() <= 1 << 14 &&
      std::ranges::all_of(ensemble.trees, [](const Tree& tree) { return tree.nodes.size() < 1 << 16; });
  const int bits = small ? 16 : 32;
  const std::uint32_t missing_left = 1U << (bits - 1);
  const std::uint32_t categorical = missing_left / 2;
  std::string source =
      fmt::format(fmt::runtime(kPreamble), fmt::arg("features", schema.features.size()),
                  fmt::arg("width", prediction_width), fmt::arg("outputs", ensemble.outputs()),
                  fmt::arg("trees", ensemble.trees.size()), fmt::arg("missing_left", missing_left),
                  fmt::arg("categorical", categorical), fmt::arg("bits", bits));
  source += write_names(schema);
  source += write_tables(ensemble, missing_left, categorical);
  source += kWalk;
  if (ensemble.link != Link::identity && ensemble.link != Link::average) source += kExponential;
  return source + fmt::format(
                      "\nvoid TUSSOCK_MODEL(predict)(const float *features, float *prediction) {{\n"
                      "  add_trees(features, prediction);\n{}}}\n",
                      link_statements(ensemble.link));
}

}  // namespace tussock
