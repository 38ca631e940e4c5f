// Small inputs whose answers can be worked out on paper.
#include <gmock/gmock.h>

#include <set>

#include "support/backend_suite.h"
#include "support/errors.h"
#include "support/synthetic.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// One tree that fits its leaves exactly.
Params exact_tree(int depth) {
  return {.objective = Objective::squared_error,
          .n_estimators = 1,
          .learning_rate = 1,
          .max_depth = depth,
          .reg_lambda = 0};
}

const Tree& first_tree(const Model& model) { return model.ensembles().front().trees.front(); }

std::size_t leaves(const Tree& tree) { return (tree.nodes.size() + 1) / 2; }

TEST_P(OnBackend, GainAndLeavesFollowXgboostsScale) {
  const Rows rows = rows_from_runs({{1, 1, 0}, {1, 2, 0}, {1, 3, 4}, {1, 4, 4}});
  Params params = exact_tree(1);
  params.learning_rate = 0.5;
  params.base_score = 0;
  const Model plain = fit(rows, params);
  EXPECT_THAT(first_tree(plain).gains, ElementsAre(16, 0, 0));
  EXPECT_THAT(first_tree(plain).covers, ElementsAre(4, 2, 2));
  EXPECT_THAT(predict(plain, rows.features).values, ElementsAre(0, 0, 2, 2));

  params.gamma = 16;
  EXPECT_EQ(leaves(first_tree(fit(rows, params))), 2);
  params.gamma = 16.01;
  EXPECT_EQ(leaves(first_tree(fit(rows, params))), 1);

  params.gamma = 0;
  params.reg_alpha = 1;
  params.max_delta_step = 3;
  const Model penalised = fit(rows, params);
  EXPECT_EQ(first_tree(penalised).gains.front(), 11.75);
  EXPECT_EQ(predict_at(penalised, 4), 1.5);
}

TEST_P(OnBackend, AChildMayWeighExactlyTheMinimum) {
  const Rows rows = rows_from_runs({{3, 0, 0}, {9, 1, 4}});
  Params params = exact_tree(1);
  params.min_child_weight = 3;
  EXPECT_EQ(leaves(first_tree(fit(rows, params))), 2);
  params.min_child_weight = 3.001;
  EXPECT_EQ(leaves(first_tree(fit(rows, params))), 1);
}

TEST_P(OnBackend, MinSamplesLeafCountsRowsWhateverTheyWeigh) {
  Rows rows = rows_from_runs({{3, 0, 0}, {9, 1, 4}});
  rows.weights = {50, 50, 50, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  Params params = exact_tree(1);
  params.min_samples_leaf = 3;
  EXPECT_EQ(leaves(first_tree(fit(rows, params))), 2);
  params.min_samples_leaf = 4;
  EXPECT_EQ(leaves(first_tree(fit(rows, params))), 1);
}

TEST_P(OnBackend, TheScaleOfFeaturesAndTargetsDoesNotMatter) {
  for (const float step : {1e-8F, 1.0F, 1e30F}) {
    for (const float target : {1e-25F, 1e-4F, 1e20F}) {
      const Model model = fit(rows_from_runs({{20, 0, 0}, {20, step, target}}), exact_tree(1));
      EXPECT_NEAR(predict_at(model, 0), 0, target * 1e-6);
      EXPECT_NEAR(predict_at(model, step), target, target * 1e-6);
    }
  }
}

TEST_P(OnBackend, AdjacentFloatsAreSeparated) {
  const float next = std::nextafter(0.7F, 1.0F);
  const Model model = fit(rows_from_runs({{10, 0.7F, 0}, {10, next, 1}}), exact_tree(1));
  EXPECT_EQ(predict_at(model, 0.7F), 0);
  EXPECT_EQ(predict_at(model, next), 1);
}

TEST_P(OnBackend, RoundingNoiseDoesNotSplitAPureNode) {
  Rows rows = make_rows({.rows = 2000, .weighted = true});
  for (std::size_t row = 0; row < rows.labels.size(); ++row) rows.labels[row] = row % 2 == 0 ? 0.1F : 0.7F;
  for (std::size_t row = 0; row < rows.labels.size(); ++row)
    rows.features(row, 2) = static_cast<float>(row % 2);
  EXPECT_EQ(leaves(first_tree(fit(rows, exact_tree(6)))), 2);
}

TEST_P(OnBackend, AnUnseenMissingValueFollowsTheHeavierChild) {
  const Model heavy_left = fit(rows_from_runs({{40, -5, 1}, {10, 0, 2}, {10, 5, 3}}), exact_tree(2));
  EXPECT_NEAR(predict_at(heavy_left, NAN), 1, 1e-6);
  const Model heavy_right = fit(rows_from_runs({{10, -5, 1}, {10, 0, 2}, {40, 5, 3}}), exact_tree(2));
  EXPECT_NEAR(predict_at(heavy_right, NAN), 3, 1e-6);
}

TEST_P(OnBackend, MissingValuesCanHaveALeafOfTheirOwn) {
  const Model model = fit(rows_from_runs({{10, -5, 1}, {10, 0, 2}, {10, 5, 3}, {10, NAN, 9}}), exact_tree(3));
  EXPECT_NEAR(predict_at(model, NAN), 9, 1e-6);
  EXPECT_NEAR(predict_at(model, -INFINITY), 1, 1e-6);
  EXPECT_NEAR(predict_at(model, INFINITY), 3, 1e-6);
}

TEST_P(OnBackend, MissingValuesJoinTheSideThatTheyResemble) {
  for (const float label : {1.0F, 5.0F}) {
    const Model model = fit(rows_from_runs({{10, 0, 1}, {30, 1, 5}, {5, NAN, label}}), exact_tree(1));
    EXPECT_NEAR(predict_at(model, NAN), label, 1e-6);
  }
}

TEST_P(OnBackend, LeafWiseGrowthSpendsItsLeavesWhereTheGainIs) {
  const Rows rows = rows_from_runs({{8, 0, 0}, {8, 1, 1}, {8, 2, 100}, {8, 3, 120}});
  Params params = exact_tree(0);
  params.max_leaves = 3;
  const Matrix inputs{4, 1, {0, 1, 2, 3}};
  EXPECT_THAT(predict(fit(rows, params), inputs).values, ElementsAre(0, 1, 110, 110));
  params.grow_policy = GrowPolicy::leafwise;
  EXPECT_THAT(predict(fit(rows, params), inputs).values, ElementsAre(0.5, 0.5, 100, 120));
}

TEST_P(OnBackend, ClassLabelsComeBackAsGiven) {
  const Model model =
      fit(rows_from_runs({{10, 0, 1}, {10, 1, 2}, {10, 2, 7}}), {.n_estimators = 5, .learning_rate = 1});
  EXPECT_THAT(model.schema().classes, ElementsAre("1", "2", "7"));
  EXPECT_GT(predict(model, Matrix{1, 1, {2}})(0, 2), 0.9);
}

TEST_P(OnBackend, BalancedClassWeightsEvenOutThePrior) {
  const Rows rows = rows_from_runs({{90, 0, 0}, {10, 0, 1}});
  EXPECT_NEAR(predict_at(fit(rows, {.n_estimators = 2}), 0), 0.9, 1e-5);
  EXPECT_NEAR(predict_at(fit(rows, {.n_estimators = 2, .class_weight = "balanced"}), 0), 0.5, 1e-5);
  EXPECT_NEAR(predict_at(fit(rows, {.n_estimators = 2, .class_weight = "1:3"}), 0), 0.75, 1e-5);
}

TEST_P(OnBackend, ZeroWeightRowsDoNotChangeTheModel) {
  Rows all = make_rows({.classes = 3, .weighted = true});
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < all.labels.size(); ++row) {
    if (row % 3 != 0) {
      kept.push_back(row);
    } else {
      all.weights[row] = 0;
      all.labels[row] = 9;
    }
  }
  const Rows some{take_rows(all.features, kept), take_values(all.labels, kept),
                  take_values(all.weights, kept)};
  const Params params{.n_estimators = 2, .max_depth = 3, .subsample = 0.7};
  EXPECT_EQ(fit(all, params).serialize(ModelFormat::json), fit(some, params).serialize(ModelFormat::json));
}

TEST_P(OnBackend, EarlyStoppingKeepsTheBestRoundsOnly) {
  const Rows held_out = make_rows({.rows = 200, .classes = 2, .weighted = true, .seed = 2});
  std::vector<double> curve;
  const auto record = [&](const Progress& progress) {
    curve.push_back(progress.validation.back());
    return true;
  };
  const Model model =
      fit(make_rows({.rows = 150, .classes = 2}), {.learning_rate = 0.8, .early_stopping_rounds = 3},
          {.validation = {held_out}, .on_progress = record});
  const std::size_t best = std::ranges::min_element(curve) - curve.begin();
  EXPECT_EQ(curve.size(), best + 4);
  EXPECT_EQ(model.ensembles().front().trees.size(), best + 1);

  const Matrix probabilities = predict(model, held_out.features);
  double loss = 0;
  double weight = 0;
  for (std::size_t row = 0; row < probabilities.rows; ++row) {
    loss -=
        held_out.weights[row] * std::log(probabilities(row, static_cast<std::size_t>(held_out.labels[row])));
    weight += held_out.weights[row];
  }
  EXPECT_NEAR(curve[best], loss / weight, 1e-6);
}

TEST_P(OnBackend, ValidationSendsMissingValuesThatTrainingNeverSawWherePredictionDoes) {
  const auto with_categories = [](Rows rows) {
    for (std::size_t row = 0; row < rows.features.rows; ++row)
      rows.features(row, 0) = std::floor(std::fmod(std::abs(rows.features(row, 0) + 2) * 2, 8.0F));
    return rows;
  };
  Schema schema = numbered_classes(2);
  for (int column = 0; column < 6; ++column) schema.features.push_back({"f" + std::to_string(column), {}});
  schema.features.front().categories = numbered_classes(8).classes;
  const Rows held_out = with_categories(make_rows({.classes = 2, .missing = 0.3, .seed = 2}));
  // With 256 bins there is no room for one more.
  for (const int bins : {32, 256}) {
    double reported = 0;
    const auto record = [&](const Progress& progress) {
      reported = progress.validation.back();
      return true;
    };
    const Model model = fit(with_categories(make_rows({.classes = 2})), {.n_estimators = 5, .max_bin = bins},
                            {.schema = schema, .validation = {held_out}, .on_progress = record});
    const Matrix probabilities = predict(model, held_out.features);
    double loss = 0;
    for (std::size_t row = 0; row < probabilities.rows; ++row)
      loss -= std::log(probabilities(row, static_cast<std::size_t>(held_out.labels[row])));
    EXPECT_NEAR(reported, loss / probabilities.rows, 1e-6) << bins << " bins";
  }
}

TEST_P(OnBackend, SamplingKeepsTheAskedShareOfRowsAndFeatures) {
  const Rows rows = make_rows({.rows = 2000, .columns = 10});
  const Model model =
      fit(rows, {.n_estimators = 4, .max_depth = 4, .subsample = 0.25, .colsample_bytree = 0.2});
  std::set<std::uint32_t> ever_used;
  for (const Tree& tree : model.ensembles().front().trees) {
    EXPECT_NEAR(tree.covers.front(), 500, 80);
    std::set<std::uint32_t> used;
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) used.insert(node.index());
    }
    EXPECT_LE(used.size(), 2);
    ever_used.merge(used);
  }
  EXPECT_GT(ever_used.size(), 2);
}

TEST_P(OnBackend, RandomThresholdsSpreadOverTheFeatureAndStillLearn) {
  Rows rows{{100, 1}, std::vector<float>(100)};
  for (int row = 0; row < 100; ++row)
    rows.features(row, 0) = rows.labels[row] = static_cast<float>(row) + 0.5F;
  const Model model =
      fit(rows, {.n_estimators = 60, .learning_rate = 0.5, .max_depth = 1, .splitter = Splitter::random});
  std::set<int> tenths;
  for (const Tree& tree : model.ensembles().front().trees)
    tenths.insert(static_cast<int>(tree.nodes.front().value / 10));
  EXPECT_EQ(tenths.size(), 10);
  EXPECT_NEAR(predict_at(model, 30), 30, 5);
}

TEST_P(OnBackend, DivergenceIsAnErrorAndNotAModel) {
  const Params params{.learning_rate = 1e6, .max_depth = 1};
  EXPECT_THAT(error_of([&] { fit(make_rows({.rows = 50}), params); }), HasSubstr("lower learning_rate"));
}

}  // namespace
}  // namespace tussock::testing
