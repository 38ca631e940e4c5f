// Every fast path of prediction against a slow plain walk.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>

#include "predict/walk.h"
#include "support/allocations.h"
#include "support/synthetic.h"

namespace tussock::testing {
namespace {

constexpr std::size_t kFeatures = 5;

struct Kind {
  std::size_t leaves;
  std::size_t outputs;
  bool vectors = false;
  bool categories = false;
  std::size_t most_depth = 1000;
  std::uint32_t category_count = 50;
};

/// From few enough values that inputs often fall on a threshold, but more than a byte can count.
float random_value(std::mt19937& random) {
  return static_cast<float>(static_cast<int>(random() % 700) - 300) / 8;
}

Tree random_tree(const Kind& kind, std::mt19937& random) {
  Tree tree{.nodes = {{}}, .output = static_cast<std::uint32_t>(random() % kind.outputs)};
  const std::size_t leaves = 1 + random() % kind.leaves;
  std::vector<std::size_t> depths = {0};
  for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
    const bool is_last = at + 1 == tree.nodes.size();
    if (tree.nodes.size() < 2 * leaves - 1 && depths[at] < kind.most_depth && (is_last || random() % 5 < 3)) {
      Node split{static_cast<std::uint32_t>(tree.nodes.size()),
                 static_cast<std::uint32_t>(random() % kFeatures),
                 random() % 50 == 0 ? -INFINITY : random_value(random)};
      split.tagged_index |= random() % 2 == 0 ? Node::kMissingLeft : 0;
      if (kind.categories && random() % 3 == 0) {
        split.tagged_index |= Node::kCategorical;
        split.value = static_cast<float>(tree.category_sets.size());
        std::vector<std::uint32_t>& set = tree.category_sets.emplace_back();
        for (std::uint32_t category = random() % 3; category < kind.category_count;
             category += 1 + random() % 3)
          set.push_back(category);
      }
      tree.nodes[at] = split;
      tree.nodes.resize(tree.nodes.size() + 2);
      depths.insert(depths.end(), 2, depths[at] + 1);
    } else if (kind.vectors) {
      tree.nodes[at].tagged_index = tree.leaf_vectors.size() / kind.outputs;
      const std::size_t winner = random() % (2 * kind.outputs);
      for (std::size_t k = 0; k < kind.outputs; ++k) {
        tree.leaf_vectors.push_back(winner < kind.outputs ? static_cast<float>(k == winner)
                                                          : random_value(random) / 7);
      }
    } else {
      tree.nodes[at].value = random_value(random) / 700;
    }
  }
  tree.gains.resize(tree.nodes.size());
  tree.covers.resize(tree.nodes.size());
  return tree;
}

Model random_model(const Kind& kind, std::mt19937& random) {
  Ensemble ensemble{.link = kind.vectors        ? Link::average
                            : kind.outputs == 1 ? Link::logistic
                                                : Link::softmax,
                    .base_scores = std::vector<float>(kind.outputs, 0.25F)};
  for (int tree = 0; tree < 300; ++tree) ensemble.trees.push_back(random_tree(kind, random));
  Schema schema = numbered_classes(std::max<int>(kind.outputs, 2));
  schema.features.resize(kFeatures);
  return {schema, {ensemble}};
}

Matrix random_inputs(std::size_t rows, bool unusual, std::mt19937& random) {
  constexpr float kUnusual[] = {NAN, NAN, INFINITY, -INFINITY, -0.0F};
  Matrix inputs{rows, kFeatures};
  for (float& value : inputs.values) {
    value = random() % 2 == 0 ? random_value(random) : std::floor(random_value(random));
    if (unusual && random() % 8 == 0) value = kUnusual[random() % std::size(kUnusual)];
  }
  return inputs;
}

std::vector<float> plain_walk(const Model& model, const Matrix& inputs) {
  const Ensemble& ensemble = model.ensembles().front();
  Matrix predictions{inputs.rows, model.prediction_width()};
  for (std::size_t row = 0; row < inputs.rows; ++row) {
    std::ranges::copy(ensemble.base_scores, &predictions(row, 0));
    for (const Tree& tree : ensemble.trees) {
      Node node = tree.nodes[0];
      while (!node.is_leaf()) {
        const float value = inputs(row, node.index());
        bool left = value < node.value;
        if (node.is_categorical())
          left = std::ranges::count(tree.category_sets[static_cast<int>(node.value)], value) == 0;
        if (std::isnan(value)) left = node.missing_left();
        node = tree.nodes[node.left + (left ? 0 : 1)];
      }
      if (tree.leaf_vectors.empty()) predictions(row, tree.output) += node.value;
      for (std::size_t k = 0; !tree.leaf_vectors.empty() && k < ensemble.outputs(); ++k) {
        predictions(row, k) += tree.leaf_vectors[node.index() * ensemble.outputs() + k];
      }
    }
    apply_link(ensemble.link, &predictions(row, 0), static_cast<int>(ensemble.outputs()),
               ensemble.trees.size());
  }
  return predictions.values;
}

constexpr Kind kKinds[] = {{1, 1},
                           {6, 1},
                           {64, 3},
                           {256, 1},
                           {300, 2},
                           {300, 4, true},
                           {700, 4},
                           {30, 3, true},
                           {700, 5, true, true},
                           {40, 1, false, true},
                           {.leaves = 8, .outputs = 1, .categories = true, .category_count = 254},
                           {.leaves = 8, .outputs = 1, .categories = true, .category_count = 300},
                           {.leaves = 2, .outputs = 2},
                           {.leaves = 64, .outputs = 3, .most_depth = 6},
                           {.leaves = 256, .outputs = 1, .most_depth = 8}};

TEST(Predict, BatchesOfEverySizeEqualAPlainWalkOnEverySimdTarget) {
  std::mt19937 random(1);
  for (const Kind& kind : kKinds) {
    const Model model = random_model(kind, random);
    for (const std::size_t rows : {0, 3, 30, 100, 257, 600}) {
      const Matrix inputs = random_inputs(rows, rows % 100 != 0 || rows == 600, random);
      const std::vector<float> expected = plain_walk(model, inputs);
      for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_TRUE(model.predict(inputs, {.threads = 3}).values == expected)
            << kind.leaves << " leaves, " << rows << " rows, " << hwy::TargetName(target);
      }
      hwy::SetSupportedTargetsForTest(0);
      std::vector<double> by_column(inputs.values.size());
      for (std::size_t at = 0; at < by_column.size(); ++at) by_column[at] = inputs(at % rows, at / rows);
      EXPECT_TRUE(model.predict({by_column.data(), rows, kFeatures, 1, rows}).values == expected);
    }
  }
}

TEST(Predict, ASingleRowEqualsAPlainWalkAndAllocatesNothing) {
  std::mt19937 random(2);
  for (const Kind& kind : kKinds) {
    const Model model = random_model(kind, random);
    const Matrix inputs = random_inputs(50, true, random);
    Matrix predictions{inputs.rows, model.prediction_width()};
    const std::size_t before = allocation_count();
    for (std::size_t row = 0; row < inputs.rows; ++row)
      model.predict_row(inputs.row(row), predictions.row(row));
    EXPECT_EQ(allocation_count(), before);
    EXPECT_TRUE(predictions.values == plain_walk(model, inputs)) << kind.leaves << " leaves";
  }
}

}  // namespace
}  // namespace tussock::testing
