#include "tussock/page.h"

#include <gmock/gmock.h>

#include "tussock/simulate.h"

namespace tussock {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Page : public ::testing::Test {
 protected:
  const Examples examples_ = make_signal_examples(simulate_recordings(1), {.recipe = "statistics"});
  const TrainingPlan plan_ = make_plan(nullptr, {{{"n_estimators", "2"}, {"seed", "7"}}});
};

TEST_F(Page, ShowsACallersTablesAsTextAndNeedsNoDiagnoses) {
  const Evaluation evaluation = cross_validate(examples_, plan_, {.folds = 2});
  const std::string page = html_page({.evaluation = evaluation,
                                      .examples = examples_,
                                      .tables = {{"Trials", "", {{"depth", "loss"}, {"<4", "0.25"}}}}});
  EXPECT_THAT(page, HasSubstr("<h2>Trials</h2>"));
  EXPECT_THAT(page, HasSubstr("<td>&#60;4</td><td>0.25</td>"));
  EXPECT_THAT(page, Not(HasSubstr("Learning curves")));
}

TEST_F(Page, DealtRowsAreThoseThatCrossValidationHoldsOut) {
  const FoldOptions folds{.test_size = 0.3};
  const std::vector<std::uint32_t> parts = deal_rows(examples_, folds, plan_.params.seed);
  std::vector<std::size_t> first_part;
  for (std::size_t row = 0; row < parts.size(); ++row) {
    if (parts[row] == 0) first_part.push_back(row);
  }
  EXPECT_EQ(cross_validate(examples_, plan_, folds).held_out.rows, first_part);
  EXPECT_NE(deal_rows(examples_, folds, plan_.params.seed, 1), parts);
}

}  // namespace
}  // namespace tussock
