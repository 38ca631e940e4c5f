// Derivatives against finite differences of each loss, and metrics against arithmetic on paper.
#include <gmock/gmock.h>

#include <numeric>

#include "support/errors.h"
#include "support/synthetic.h"
#include "train/lambda_mart.h"
#include "tussock/metrics.h"

namespace tussock::testing {
namespace {

using ::testing::HasSubstr;
using Curve = std::function<double(double)>;

constexpr double kStep = 1e-4;

double slope(const Curve& loss, double at) { return (loss(at + kStep) - loss(at - kStep)) / (2 * kStep); }
double curvature(const Curve& loss, double at) {
  return (loss(at + kStep) - 2 * loss(at) + loss(at - kStep)) / (kStep * kStep);
}

TEST(Objectives, LogLinkDerivativesMatchFiniteDifferences) {
  for (const float score : {-1.5F, 0.2F, 2.0F}) {
    const auto check = [&](Derivatives found, const Curve& loss, double caution) {
      EXPECT_NEAR(found.gradient, slope(loss, score), 1e-4);
      EXPECT_NEAR(found.hessian, caution * curvature(loss, score), 1e-4);
    };
    check(poisson_derivatives(score, 3, 2), [](double s) { return std::exp(s) - 3 * s; }, 2);
    check(gamma_derivatives(score, 3), [](double s) { return s + 3 * std::exp(-s); }, 1);
    check(
        tweedie_derivatives(score, 3, 1.3F),
        [](double s) { return std::exp(0.7 * s) / 0.7 + 3 * std::exp(-0.3 * s) / 0.3; }, 1);
  }
}

TEST(Objectives, RobustLossesGiveTheirSlopeAndTheTightestParabolaAboveThem) {
  for (const float residual : {-7.0F, -0.3F, 0.001F, 0.05F, 2.0F}) {
    const auto check = [&](Derivatives found, const Curve& loss) {
      const auto parabola = [&](double at) {
        return loss(residual) + found.gradient * (at - residual) +
               found.hessian * (at - residual) * (at - residual) / 2;
      };
      EXPECT_NEAR(found.gradient, slope(loss, residual), 1e-4);
      for (int tenths = -100; tenths <= 100; ++tenths)
        EXPECT_GT(parabola(tenths / 10.0) * 1.0001 + 1e-4, loss(tenths / 10.0));
      EXPECT_NEAR(parabola(-residual), loss(-residual), 1e-3);
    };
    check(pseudo_huber_derivatives(residual, 1.5F),
          [](double r) { return 2.25 * (std::sqrt(1 + r * r / 2.25) - 1); });
    check(quantile_derivatives(residual, 0.8F, 3),
          [](double r) { return 1.5 * (0.12 * std::log(std::cosh(r / 0.12)) - 0.6 * r); });
  }
}

/// Sums the pairs' logistic losses, each weighted by what really happens to the metric when the two swap.
TEST(Objectives, RankingDerivativesMatchSwappingEachPair) {
  constexpr std::size_t kRows = 21;
  std::mt19937 random(3);
  Rows rows = make_rows({.rows = kRows});
  std::vector<float> scores = rows.labels;
  for (float& label : rows.labels) label = static_cast<float>(random() % 3);
  rows.groups.assign(kRows, 5);
  for (const Objective objective : {Objective::rank_ndcg, Objective::rank_map, Objective::rank_pairwise}) {
    const auto metric = [&] {
      return (objective == Objective::rank_map ? mean_average_precision : ndcg)(
          {scores, rows.labels, rows.groups}, 0);
    };
    std::vector<double> slopes(kRows);
    std::vector<double> curvatures(kRows);
    double pull = 0;
    for (std::size_t pair = 0; pair < kRows * kRows; ++pair) {
      const std::size_t better = pair / kRows;
      const std::size_t worse = pair % kRows;
      if (rows.labels[better] <= rows.labels[worse]) continue;
      std::swap(scores[better], scores[worse]);
      const double swapped = metric();
      std::swap(scores[better], scores[worse]);
      const double gap = scores[better] - scores[worse];
      const double weight =
          (objective == Objective::rank_pairwise ? 1 : std::abs(swapped - metric())) / (std::abs(gap) + 0.01);
      const Curve loss = [weight](double at) { return weight * std::log1p(std::exp(-at)); };
      slopes[better] += slope(loss, gap);
      slopes[worse] -= slope(loss, gap);
      for (const std::size_t row : {better, worse}) curvatures[row] += 2 * curvature(loss, gap);
      pull -= 2 * slope(loss, gap);
    }
    std::vector<float> gradients(kRows);
    std::vector<float> hessians(kRows);
    lambda_mart(rows, {.objective = objective}, 1)({scores.data(), gradients.data(), hessians.data(), kRows});
    for (std::size_t row = 0; row < kRows; ++row) {
      EXPECT_NEAR(gradients[row], slopes[row] * std::log2(1 + pull) / pull, 1e-4);
      EXPECT_NEAR(hessians[row], curvatures[row] * std::log2(1 + pull) / pull, 1e-4);
    }
  }
}

TEST(Objectives, EachQuantileCoversItsShareOfNewRows) {
  const Model model = train(make_rows({.rows = 8000}),
                            {.objective = Objective::quantile, .max_depth = 4, .quantile_alpha = "0.1,0.8"});
  const Rows unseen = make_rows({.rows = 4000, .seed = 2});
  const Matrix predictions = model.predict(unseen.features);
  double covered[2] = {};
  for (std::size_t at = 0; at < predictions.values.size(); ++at)
    covered[at % 2] += unseen.labels[at / 2] < predictions.values[at] ? 1 : 0;
  EXPECT_NEAR(covered[0] / 4000, 0.1, 0.03);
  EXPECT_NEAR(covered[1] / 4000, 0.8, 0.03);
}

TEST(Objectives, LabelsThatDoNotSuitOneAreNamed) {
  const Rows rows = rows_from_runs({{2, 0, 1}, {1, 1, 0}, {1, 2, -1}});
  EXPECT_THAT(error_of([&] { train(rows, {.objective = Objective::poisson}); }),
              HasSubstr("row 4: label -1 must be at least 0"));
  EXPECT_THAT(error_of([&] { train(rows, {.objective = Objective::gamma}); }),
              HasSubstr("row 3: label 0 must be above 0"));
  EXPECT_THAT(error_of([&] { train(rows, {.objective = Objective::rank_ndcg}); }),
              HasSubstr("needs the query"));
  EXPECT_THAT(error_of([&] { train(rows, {.huber_slope = 2}); }), HasSubstr("huber_slope would do nothing"));
}

TEST(Metrics, AreasAndRanksMatchArithmeticOnPaper) {
  const std::vector<float> scores = {0.9F, 0.5F, 0.5F, 0.1F};
  const std::vector<float> labels = {0, 1, 0, 1};
  EXPECT_DOUBLE_EQ(roc_auc({scores.data(), 4, 1}, labels), 0.5 / 4);
  EXPECT_DOUBLE_EQ(precision_recall_auc({scores.data(), 4, 1}, labels), (1.0 / 3 + 2.0 / 4) / 2);
  const std::vector<std::uint32_t> queries(4);
  EXPECT_NEAR(ndcg({scores, labels, queries}, 2), (1 / std::log2(3)) / (1 + 1 / std::log2(3)), 1e-6);
  EXPECT_DOUBLE_EQ(mean_average_precision({scores, labels, queries}), (1.0 / 2 + 2.0 / 4) / 2);
}

}  // namespace
}  // namespace tussock::testing
