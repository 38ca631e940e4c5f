#include <gmock/gmock.h>

#include "support/backend_suite.h"
#include "support/errors.h"
#include "support/synthetic.h"
#include "tussock/explain.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatEq;
using ::testing::HasSubstr;

Params single_tree() {
  return {.learner = Learner::forest, .n_estimators = 1, .max_features = "all", .bootstrap = Bootstrap::off};
}

const Tree& only_tree(const Model& model) { return model.ensembles().front().trees.front(); }

TEST_P(OnBackend, CartGainsAreTheDecreaseInImpurity) {
  // Classes 3 + 1 on the left and 0 + 4 on the right.
  const Rows rows = rows_from_runs({{3, 0, 0}, {1, 0, 1}, {4, 1, 1}});
  Params params = single_tree();
  const Model gini = fit(rows, params);
  EXPECT_NEAR(only_tree(gini).gains[0], 8 * (30.0 / 64) - 4 * (6.0 / 16), 1e-6);
  EXPECT_THAT(predict(gini, Matrix{2, 1, {0, 1}}).values, ElementsAre(0.75, 0.25, 0, 1));

  params.criterion = Criterion::entropy;
  params.voting = Voting::hard;
  const auto bits = [](double p) { return -p * std::log2(p) - (1 - p) * std::log2(1 - p); };
  const Model entropy = fit(rows, params);
  EXPECT_NEAR(only_tree(entropy).gains[0], 8 * bits(3.0 / 8) - 4 * bits(0.25), 1e-5);
  EXPECT_THAT(predict(entropy, Matrix{2, 1, {0, 1}}).values, ElementsAre(1, 0, 0, 1));

  params = single_tree();
  params.objective = Objective::squared_error;
  EXPECT_NEAR(only_tree(fit(rows, params)).gains[0], 8 * (15.0 / 64) - 4 * (3.0 / 16), 1e-6);
}

TEST_P(OnBackend, AnUnprunedTreeReproducesItsTargetsWhateverTheirRange) {
  Rows rows = make_rows({.rows = 200, .columns = 3, .weighted = true});
  for (std::size_t row = 0; row < rows.labels.size(); ++row) rows.weights[row] *= row % 2 == 0 ? 1e-6F : 1e6F;
  rows.labels[5] = 1e9;
  for (const Splitter splitter : {Splitter::best, Splitter::random}) {
    Params params = single_tree();
    params.splitter = splitter;
    EXPECT_EQ(predict(fit(rows, params), rows.features).values, rows.labels);
  }
}

TEST_P(OnBackend, ANodeDrawsOnUntilAFeatureCanSplitIt) {
  Rows rows{{8, 30}, {0, 0, 0, 0, 1, 1, 1, 1}};
  for (std::size_t row = 0; row < 8; ++row) rows.features(row, 17) = rows.labels[row];
  const Model model =
      fit(rows,
          {.learner = Learner::forest, .n_estimators = 5, .max_features = "1", .bootstrap = Bootstrap::off});
  EXPECT_EQ(predict(model, rows.features)(7, 1), 1);
  EXPECT_EQ(feature_importances(model)[17], 1);
}

TEST_P(OnBackend, ATreeSplitsEvenWhereTheFirstSplitGainsNothing) {
  const Rows exclusive_or{{4, 2, {0, 0, 0, 1, 1, 0, 1, 1}}, {0, 1, 1, 0}};
  EXPECT_THAT(predict(fit(exclusive_or, single_tree()), exclusive_or.features).values,
              ElementsAre(1, 0, 0, 1, 0, 1, 1, 0));
}

TEST_P(OnBackend, ATreeLearnsWhereMissingValuesGo) {
  Params params = single_tree();
  params.objective = Objective::squared_error;
  EXPECT_EQ(predict_at(fit(rows_from_runs({{3, -5, 1}, {3, 5, 3}, {3, NAN, 9}}), params), NAN), 9);
  EXPECT_EQ(predict_at(fit(rows_from_runs({{3, -5, 1}, {9, 5, 3}}), params), NAN), 3);
  params.max_depth = 1;
  for (const float label : {1.0F, 5.0F}) {
    EXPECT_THAT(predict_at(fit(rows_from_runs({{10, 0, 1}, {30, 1, 5}, {5, NAN, label}}), params), NAN),
                FloatEq(label));
  }
}

TEST_P(OnBackend, ABalancedBootstrapDrawsEquallyFromEachClass) {
  const Rows rows = rows_from_runs({{90, 0, 0}, {10, 0, 1}});
  const Model balanced =
      fit(rows, {.learner = Learner::forest, .n_estimators = 3, .bootstrap = Bootstrap::balanced});
  EXPECT_EQ(predict_at(balanced, 0), 0.5);
  EXPECT_EQ(only_tree(balanced).covers[0], 20);
  EXPECT_EQ(
      only_tree(fit(rows, {.learner = Learner::forest, .n_estimators = 1, .max_samples = 0.3})).covers[0],
      30);
}

TEST_P(OnBackend, OutOfBagRowsWereNeverSeenByTheirTrees) {
  // Every target is different, so a tree returns a row's own target exactly when it drew that row.
  Rows rows = make_rows({.rows = 400, .columns = 2});
  rows.weights.assign(400, 1);
  rows.weights[3] = 0;
  Matrix out_of_bag;
  const Model model = fit(rows, {.learner = Learner::forest, .n_estimators = 1}, {.out_of_bag = &out_of_bag});
  const Matrix all = predict(model, rows.features);
  int unseen = 0;
  for (std::size_t row = 0; row < all.rows; ++row) {
    const bool drawn = all(row, 0) == rows.labels[row];
    EXPECT_TRUE(drawn ? std::isnan(out_of_bag(row, 0)) : out_of_bag(row, 0) == all(row, 0)) << row;
    unseen += drawn ? 0 : 1;
  }
  EXPECT_NEAR(unseen, 400 / std::exp(1), 25);
}

TEST(Forest, RefusesSettingsThatDoNotFit) {
  const auto refusal = [](int classes, const char* name, const char* value) {
    Params params{.learner = Learner::forest};
    set_parameter(params, name, value);
    return error_of([&] { train(make_rows({.classes = classes}), params); });
  };
  EXPECT_THAT(refusal(2, "learning_rate", "0.3"), HasSubstr("learning_rate would do nothing"));
  EXPECT_THAT(refusal(2, "max_features", "7"), HasSubstr("a count from 1 to 6"));
  EXPECT_THAT(refusal(2, "criterion", "squared_error"), HasSubstr("gini or entropy"));
  EXPECT_THAT(refusal(0, "bootstrap", "balanced"), HasSubstr("regression"));
  EXPECT_THAT(error_of([] { train(make_rows({}), {.max_features = "sqrt"}); }),
              HasSubstr("it is for learner forest"));
}

}  // namespace
}  // namespace tussock::testing
