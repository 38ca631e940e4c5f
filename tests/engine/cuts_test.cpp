#include <gmock/gmock.h>

#include <algorithm>

#include "data/coded_columns.h"
#include "support/synthetic.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;

FeatureCuts cuts_of(const std::vector<float>& values, std::uint32_t max_bin) {
  return find_cuts({values.data(), values.size(), 1}, {}, {max_bin}, 2).front();
}

TEST(Cuts, FewValuesGetABinEach) {
  EXPECT_THAT(cuts_of({5, 2, 1, 2, -0.0F, 0}, 4).thresholds, ElementsAre(0.5, 1.5, 3.5));
  EXPECT_THAT(cuts_of({3, NAN, 1}, 2).thresholds, ElementsAre(-INFINITY, 2));
  EXPECT_EQ(cuts_of({NAN, NAN}, 256).bins(), 1);
}

TEST(Cuts, ManyValuesFillBinsEqually) {
  std::vector<float> values(100);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_THAT(cuts_of(values, 4).thresholds, ElementsAre(24.5, 49.5, 74.5));
}

TEST(Cuts, AFrequentValueTakesOneBinAndLeavesTheRest) {
  std::vector<float> values(10'000, 1000);
  std::iota(values.begin(), values.begin() + 90, 0);
  EXPECT_THAT(cuts_of(values, 4).thresholds, ElementsAre(29.5, 59.5, 544.5));
}

TEST(Cuts, OneRareValueInManyRowsKeepsItsBin) {
  std::vector<float> values(1'000'000, 0);
  for (int rare = 1; rare <= 20; ++rare) values[rare * 40'001] = static_cast<float>(rare);
  EXPECT_EQ(cuts_of(values, 256).bins(), 21);
}

TEST(Cuts, FineTailsKeepTheOutermostValuesApart) {
  std::vector<float> values(50'000);
  std::iota(values.begin(), values.end(), 0);
  const Cuts cuts = find_cuts({values.data(), values.size(), 1}, {}, {256, true}, 1);
  EXPECT_EQ(cuts[0].bins(), 256);
  EXPECT_LT(cuts[0].thresholds[1], 10);
  EXPECT_GT(cuts[0].thresholds[253], 49'990);
}

TEST(Cuts, TheMissingBinNeverLengthensTheCodes) {
  const Cuts cuts = find_cuts(make_rows({.rows = 2000, .columns = 2, .missing = 0.1}).features, {}, {256}, 1);
  EXPECT_TRUE(cuts[0].has_missing);
  EXPECT_EQ(cuts[0].bins(), 256);
  EXPECT_EQ(cuts[1].bins(), 256);
}

TEST(CodedColumns, MatchAPlainBinarySearch) {
  const Matrix features = make_rows({.rows = 5001, .columns = 3, .missing = 0.1}).features;
  for (const std::uint32_t max_bin : {2, 15, 16, 17, 33, 256, 257, 4097}) {
    const Cuts cuts = find_cuts(features, {}, {max_bin}, 1);
    const CodedColumns columns(features, cuts, 2);
    for (std::size_t feature = 0; feature < features.columns; ++feature) {
      const std::vector<float>& thresholds = cuts[feature].thresholds;
      for (std::size_t row = 0; row < features.rows; ++row) {
        const float value = features(row, feature);
        const int code = with_code_type(columns.long_codes(), [&]<class Code>(Code) -> int {
          return columns.column<Code>(feature)[row];
        });
        ASSERT_EQ(code,
                  std::isnan(value) ? 0 : std::ranges::upper_bound(thresholds, value) - thresholds.begin())
            << max_bin;
      }
    }
  }
}

}  // namespace
}  // namespace tussock::testing
