#include "tussock/smote.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "smote/random_rows.h"
#include "support/errors.h"
#include "support/files.h"
#include "table/notes.h"
#include "tussock/table_data.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Classes {
  Classes(const std::vector<std::size_t>& sizes, std::size_t columns) {
    for (const std::size_t size : sizes) {
      labels.insert(labels.end(), size, schema.classes.size());
      schema.classes.push_back("c" + std::to_string(schema.classes.size()));
    }
    features = random_rows(labels.size(), columns);
  }
  SyntheticRows balance(const SmoteOptions& options = {}, const NoteSink& notes = {}) const {
    return smote(features, labels, schema, options, notes);
  }

  Matrix features;
  std::vector<float> labels;
  Schema schema;
};

TEST(Smote, RaisesEveryClassToTheRatioAndLeavesAnEmptyOneEmpty) {
  const Classes data({10, 100, 0, 60}, 3);
  const auto made_by_class = [&](double ratio) {
    std::vector<int> counts(4);
    for (const float label : data.balance({.ratio = ratio}).labels) ++counts[label];
    return counts;
  };
  EXPECT_THAT(made_by_class(1), ElementsAre(90, 0, 0, 40));
  EXPECT_THAT(made_by_class(0.5), ElementsAre(40, 0, 0, 0));
  EXPECT_THAT(made_by_class(0.05), ElementsAre(0, 0, 0, 0));
}

TEST(Smote, PutsEachRowUniformlyBetweenItsSourceAndOneOfItsKNearest) {
  constexpr std::size_t kSmall = 30;
  const Classes data({kSmall, 3030}, 2);
  const SyntheticRows made = data.balance({.k_neighbors = 3, .standardize = false});
  std::vector<int> by_rank(3);
  std::vector<int> by_quarter(4);
  std::vector<int> by_source(kSmall);
  for (std::size_t row = 0; row < made.features.rows; ++row) {
    const std::size_t source = made.sources[row];
    ++by_source.at(source);
    const auto from_source = [&](std::span<const float> point) {
      return std::pair<double, double>(point[0] - data.features(source, 0),
                                       point[1] - data.features(source, 1));
    };
    const auto length = [](std::pair<double, double> step) { return std::hypot(step.first, step.second); };
    std::vector<std::pair<double, double>> steps;
    steps.reserve(kSmall);
    for (std::size_t other = 0; other < kSmall; ++other)
      steps.push_back(from_source(data.features.row(other)));
    std::ranges::sort(steps, {}, length);
    const auto step = from_source(made.features.row(row));
    const auto miss = [&](std::pair<double, double> whole) {
      const double gap = std::min(1.0, length(step) / length(whole));
      return std::hypot(step.first - gap * whole.first, step.second - gap * whole.second);
    };
    const auto toward = std::ranges::min_element(steps.begin() + 1, steps.begin() + 4, {}, miss);
    ASSERT_LT(miss(*toward), 1e-6) << row;
    ++by_rank[toward - steps.begin() - 1];
    ++by_quarter.at(static_cast<std::size_t>(3.999 * length(step) / length(*toward)));
  }
  for (const int count : by_rank) EXPECT_NEAR(count, 1000, 100);
  for (const int count : by_quarter) EXPECT_NEAR(count, 750, 100);
  for (const int count : by_source) EXPECT_NEAR(count, 100, 40);
}

TEST(Smote, DependsOnTheSeedButNotOnThreadsTargetOrLayout) {
  for (const std::size_t columns : {5, 50}) {
    const Classes data({700, 5000, 300}, columns);
    const SyntheticRows expected = data.balance({.threads = 1});
    on_every_target([&](const char* target) {
      for (const int threads : {2, 7}) {
        const SyntheticRows made = data.balance({.threads = threads});
        EXPECT_TRUE(made.features.values == expected.features.values && made.sources == expected.sources)
            << target;
      }
    });
    EXPECT_FALSE(data.balance({.seed = 1}).features.values == expected.features.values);

    const std::size_t rows = data.features.rows;
    std::vector<float> by_column(rows * columns);
    for (std::size_t at = 0; at < by_column.size(); ++at) by_column[at] = data.features(at % rows, at / rows);
    const MatrixView transposed{by_column.data(), rows, columns, 1, rows};
    EXPECT_TRUE(smote(transposed, data.labels, data.schema).features.values == expected.features.values);
  }
}

TEST(Smote, AColumnsUnitChangesNothingElseUnlessDistancesAreRaw) {
  const Classes metres({50, 200}, 3);
  Classes millimetres = metres;
  for (std::size_t row = 0; row < metres.features.rows; ++row) millimetres.features(row, 0) *= 1000;
  const auto rows_changed = [&](bool standardize) {
    const Matrix before = metres.balance({.standardize = standardize}).features;
    const Matrix after = millimetres.balance({.standardize = standardize}).features;
    int changed = 0;
    for (std::size_t row = 0; row < before.rows; ++row) changed += before(row, 1) != after(row, 1) ? 1 : 0;
    return changed;
  };
  EXPECT_EQ(rows_changed(true), 0);
  EXPECT_GT(rows_changed(false), 75);
}

TEST(Smote, ASmallClassUsesASmallerKAndSaysSo) {
  const TableData data = read_training_data(TableFile(case_file("smote_small_class")));
  std::string notes;
  const SyntheticRows made = smote(data.features, data.labels, data.schema, {}, notes_into(notes));
  EXPECT_EQ(made.labels, std::vector<float>(17, 1));
  EXPECT_EQ(data.labels.size() + made.labels.size(), 40);
  EXPECT_EQ(notes, "class \"1\" has 3 rows, so SMOTE uses k = 2 for it\n");
}

TEST(Smote, AClassOfOneIsCopiedAndNamed) {
  const Classes data({1, 3}, 1);
  std::string notes;
  const float only = data.features(0, 0);
  EXPECT_THAT(data.balance({}, notes_into(notes)).features.values, ElementsAre(only, only));
  EXPECT_THAT(notes, HasSubstr("class \"c0\" has one row"));
}

TEST(Smote, CategoriesAreNeverInterpolatedAndMissingValuesDoNotStopIt) {
  const TableData data = read_training_data(TableFile(case_file("smote_mixed")), {.categorical = {"gait"}});
  ASSERT_THAT(data.schema.features[1].categories, ElementsAre("0", "2"));
  const SyntheticRows made = smote(data.features, data.labels, data.schema);
  ASSERT_GT(made.features.rows, 0);
  for (std::size_t row = 0; row < made.features.rows; ++row) {
    EXPECT_THAT(made.features(row, 1), ::testing::AnyOf(0, 1));
    EXPECT_EQ(std::isnan(made.features(row, 0)), std::isnan(data.features(made.sources[row], 0)));
  }
}

TEST(Smote, ACategoryIsTheCommonestAmongTheNeighbours) {
  Classes data({6, 60}, 2);
  data.schema.features = {{"x"}, {"gait", {"walk", "trot", "run"}}};
  const std::vector<float> gaits = {0, 2, 2, NAN, NAN, 2};
  for (std::size_t row = 0; row < data.features.rows; ++row) data.features(row, 1) = gaits[row % 6];
  const Matrix made = data.balance().features;
  ASSERT_EQ(made.rows, 54);
  for (std::size_t row = 0; row < made.rows; ++row) EXPECT_EQ(made(row, 1), 2);
}

TEST(Smote, ConstantEmptyAndHugeColumnsStayWhatTheyAre) {
  Classes data({8, 30}, 3);
  for (std::size_t row = 0; row < data.features.rows; ++row) {
    std::ranges::copy(std::vector<float>{9.81F, NAN, row % 2 == 0 ? 3e38F : -3e38F},
                      data.features.row(row).begin());
  }
  const Matrix made = data.balance().features;
  ASSERT_EQ(made.rows, 22);
  for (std::size_t row = 0; row < made.rows; ++row) {
    EXPECT_TRUE(made(row, 0) == 9.81F && std::isnan(made(row, 1)) && std::abs(made(row, 2)) <= 3e38F) << row;
  }
}

TEST(Smote, RefusesBadInputByName) {
  Classes data({4, 8}, 2);
  EXPECT_THAT(error_of([&] { data.balance({.k_neighbors = 0}); }), HasSubstr("k_neighbors"));
  EXPECT_THAT(error_of([&] { data.balance({.ratio = 1.5}); }), HasSubstr("ratio"));
  EXPECT_THAT(error_of([&] { smote(data.features, data.labels, {}); }), HasSubstr("amounts"));
  data.labels[4] = 2;
  EXPECT_THAT(error_of([&] { data.balance(); }), HasSubstr("row 5: the label 2"));
  data.features(2, 1) = INFINITY;
  EXPECT_THAT(error_of([&] { data.balance(); }), HasSubstr("row 3: column 2"));
}

}  // namespace
}  // namespace tussock::testing
