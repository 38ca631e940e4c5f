// The engine against a slow plain booster in double precision.
#include <gtest/gtest.h>

#include "support/reference_booster.h"

namespace tussock::testing {
namespace {

/// The largest difference between the two boosters' training predictions, relative to max(1, |value|).
double largest_difference(const Rows& rows, int classes, Params params) {
  if (classes == 0) params.objective = Objective::squared_error;
  const Matrix ours = train(rows, params).predict(rows.features);
  const auto scores = reference_scores(rows, classes, params);
  double largest = 0;
  for (std::size_t row = 0; row < ours.rows; ++row) {
    double total = classes == 2 ? 1 : 0;
    for (const double score : scores[row]) total += std::exp(score);
    const double expected = classes == 0 ? scores[row].back() : std::exp(scores[row].back()) / total;
    largest =
        std::max(largest, std::abs(ours.row(row).back() - expected) / std::max(1.0, std::abs(expected)));
  }
  return largest;
}

TEST(Reference, AgreesForEveryLossAndPenalty) {
  const Params plain{.n_estimators = 6, .learning_rate = 0.3, .max_depth = 3, .max_bin = 24};
  std::vector<Params> variants(5, plain);
  variants[1].reg_lambda = 0;
  variants[2].reg_alpha = 0.7;
  variants[2].max_delta_step = 1.5;
  variants[3].gamma = 2;
  variants[3].min_child_weight = 7;
  variants[4].min_samples_leaf = 25;
  for (const int classes : {0, 2, 4}) {
    for (std::size_t at = 0; at < variants.size(); ++at) {
      // Unequal weights leave no exact ties for the two to break differently.
      const Rows rows = make_rows({.rows = 400, .classes = classes, .missing = 0.15, .weighted = true});
      EXPECT_LT(largest_difference(rows, classes, variants[at]), 1e-4)
          << classes << " classes, variant " << at;
    }
  }
}

TEST(Reference, AgreesOnLongCodes) {
  const Rows rows = make_rows({.rows = 500, .columns = 3, .missing = 0.1});
  EXPECT_LT(largest_difference(rows, 0, {.n_estimators = 3, .max_depth = 4, .max_bin = 1000}), 1e-5);
}

Rows rows_with_an_outlier() {
  Rows rows = make_rows({.rows = 1000, .columns = 4});
  rows.labels[17] = 1e9;
  return rows;
}

TEST(Reference, AgreesWithAnOutlierOfABillion) {
  for (const double lambda : {0.0, 1.0}) {
    const Params params{.n_estimators = 20,
                        .learning_rate = 0.3,
                        .max_depth = 4,
                        .max_bin = 32,
                        .reg_lambda = lambda,
                        .base_score = 0};
    EXPECT_LT(largest_difference(rows_with_an_outlier(), 0, params), 1e-3) << "lambda " << lambda;
  }
}

// The mean of these targets is a million, where float32 scores are 0.06 apart, so single rows cannot agree.
TEST(Reference, FitsTheOrdinaryRowsAsWellWhenAnOutlierSetsTheBaseScore) {
  const Rows rows = rows_with_an_outlier();
  const Params params{
      .n_estimators = 120, .learning_rate = 0.5, .max_depth = 4, .max_bin = 32, .reg_lambda = 0};
  const Matrix ours = train(rows, params).predict(rows.features);
  const auto reference = reference_scores(rows, 0, params);
  double our_error = 0;
  double reference_error = 0;
  for (std::size_t row = 0; row < ours.rows; ++row) {
    if (rows.labels[row] > 1e8) continue;
    our_error += std::abs(ours(row, 0) - rows.labels[row]);
    reference_error += std::abs(reference[row][0] - rows.labels[row]);
  }
  EXPECT_NEAR(our_error / reference_error, 1, 0.05);
}

TEST(Reference, AgreesWithWeightsAcrossTwelveDecades) {
  for (const int classes : {0, 2, 3}) {
    Rows rows = make_rows({.rows = 600, .columns = 4, .classes = classes});
    std::mt19937 random(5);
    for (std::size_t row = 0; row < rows.labels.size(); ++row) {
      rows.weights.push_back(std::pow(10.0F, std::uniform_real_distribution<float>(-6, 6)(random)));
    }
    const Params params{.n_estimators = 8, .learning_rate = 0.3, .max_depth = 4, .max_bin = 32};
    EXPECT_LT(largest_difference(rows, classes, params), 1e-3) << classes << " classes";
  }
}

TEST(Reference, LightRowsAreFittedBesideHeavyOnes) {
  Rows rows = make_rows({.rows = 600, .columns = 4});
  for (std::size_t row = 0; row < rows.labels.size(); ++row) {
    const bool heavy = rows.features(row, 1) > 0;
    rows.weights.push_back(heavy ? 1e6F : 1e-6F);
    rows.features(row, 1) = heavy ? 1 : 0;
    if (heavy) rows.labels[row] = 5;
  }
  const Params params{.n_estimators = 5,
                      .learning_rate = 0.5,
                      .max_depth = 4,
                      .max_bin = 32,
                      .reg_lambda = 0,
                      .min_child_weight = 0};
  EXPECT_LT(largest_difference(rows, 0, params), 1e-3);
}

}  // namespace
}  // namespace tussock::testing
