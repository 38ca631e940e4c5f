#include "tussock/neighbors.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "smote/random_rows.h"
#include "support/errors.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Rows = std::vector<std::uint32_t>;
using Terms = std::vector<DistanceTerm>;

Rows brute_force(const Matrix& points, const Terms& terms, const Rows& queries, std::size_t k) {
  Rows found;
  for (const std::uint32_t query : queries) {
    std::vector<std::pair<double, std::uint32_t>> others;
    for (std::uint32_t row = 0; row < points.rows; ++row) {
      double sum = 0;
      for (std::size_t column = 0; column < points.columns; ++column) {
        const double gap = double{points(query, column)} - points(row, column);
        const double term = terms[column].scale * (terms[column].categorical ? gap != 0 : gap);
        sum += term * term;
      }
      if (row != query) others.emplace_back(sum, row);
    }
    std::ranges::partial_sort(others, others.begin() + k);
    for (std::size_t rank = 0; rank < k; ++rank) found.push_back(others[rank].second);
  }
  return found;
}

void expect_exact(const Matrix& points, Terms terms = {}, std::size_t k = 5, std::uint32_t query_step = 1) {
  terms.resize(points.columns);
  Rows queries;
  for (std::uint32_t row = 0; row < points.rows; row += query_step) queries.push_back(points.rows - 1 - row);
  const Rows expected = brute_force(points, terms, queries, k);
  on_every_target([&](const char* target) {
    for (const int threads : {1, 3}) {
      EXPECT_TRUE(nearest_neighbors(points, terms, queries, k, threads) == expected)
          << points.rows << " x " << points.columns << ", k " << k << ", " << target << ", threads "
          << threads;
    }
  });
}

/// One width for each of the two searches.
constexpr std::size_t kWidths[] = {4, 40};

TEST(Neighbors, ComeNearestFirstWithTiesByRowNumber) {
  const Matrix line{5, 1, {0, 3, 1, -1, 0}};
  EXPECT_THAT(nearest_neighbors(line, Terms(1), Rows{0, 1, 0}, 3), ElementsAre(4, 2, 3, 2, 0, 4, 4, 2, 3));
}

TEST(Neighbors, MatchBruteForceAtEverySizeAndWidth) {
  for (const std::size_t columns : {1, 3, 16, 17, 373}) {
    for (const std::size_t rows : {6, 16, 17, 192, 193, 450}) expect_exact(random_rows(rows, columns));
  }
}

TEST(Neighbors, MatchBruteForceForAnyK) {
  for (const std::size_t columns : kWidths) {
    for (const std::size_t k : {1, 40, 299}) expect_exact(random_rows(300, columns), {}, k);
  }
}

TEST(Neighbors, MatchBruteForceForAFewQueriesAmongManyRows) {
  for (const std::size_t columns : kWidths) expect_exact(random_rows(5000, columns), {}, 5, 23);
}

TEST(Neighbors, MatchBruteForceAmongTiesAndRepeats) {
  for (const std::size_t columns : kWidths) {
    expect_exact(random_rows(600, columns, std::bernoulli_distribution(0.5)));
    expect_exact(random_rows(600, columns, std::bernoulli_distribution(0.02)));
    expect_exact(Matrix{100, columns});
  }
}

TEST(Neighbors, MatchBruteForceInTightClustersWhereFloatDistancesCancel) {
  for (const std::size_t columns : kWidths) {
    for (const float offset : {30.0F, 1e3F, 1e6F}) {
      Matrix points = random_rows(400, columns);
      for (std::size_t at = 0; at < points.values.size(); ++at)
        points.values[at] += offset * (at / columns % 50);
      expect_exact(points, Terms(columns, {0.3}));
    }
  }
}

TEST(Neighbors, MatchBruteForceAtTheEndsOfTheFloatRange) {
  for (const std::size_t columns : kWidths) {
    for (const float size : {1e-42F, 1e-20F, 1e37F}) {
      Matrix points = random_rows(200, columns, std::normal_distribution<float>(0, size));
      expect_exact(points);
      points(7, 0) = 3e38F;
      points(8, 0) = -3e38F;
      expect_exact(points);
    }
  }
}

TEST(Neighbors, MatchBruteForceWithScalesAndCategories) {
  for (const std::size_t categories : {3, 100}) {
    Matrix points = random_rows(500, 4);
    for (std::size_t row = 0; row < points.rows; ++row) points(row, 1) = row * 7 % categories;
    expect_exact(points, {{2.5}, {0.8, true}, {0}, {0.1}});
  }
}

TEST(Neighbors, RefuseWhatHasNoAnswer) {
  const Matrix points{3, 1, {0, 1, 2}};
  const Matrix with_gap{3, 1, {0, NAN, 2}};
  EXPECT_THAT(error_of([&] { nearest_neighbors(points, Terms(1), Rows{0}, 3); }), HasSubstr("among 3 rows"));
  EXPECT_THAT(error_of([&] { nearest_neighbors(points, Terms(1), Rows{3}, 1); }), HasSubstr("a query"));
  EXPECT_THAT(error_of([&] { nearest_neighbors(points, Terms(2), Rows{0}, 1); }), HasSubstr("scale"));
  EXPECT_THAT(error_of([&] { nearest_neighbors(with_gap, Terms(1), Rows{0}, 1); }), HasSubstr("finite"));
}

}  // namespace
}  // namespace tussock::testing
