// Parameters, and what train() refuses.
#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/synthetic.h"

namespace tussock::testing {
namespace {

using ::testing::HasSubstr;

std::string refusal(const Rows& rows, const Params& params = {}, const TrainOptions& options = {}) {
  return error_of([&] { train(rows, params, options); });
}

std::string setting_error(std::string_view name, std::string_view value) {
  Params params;
  return error_of([&] { set_parameter(params, name, value); });
}

TEST(Parameters, AnswerToAliasesAndDashes) {
  Params params;
  set_parameter(params, "eta", "0.3");
  set_parameter(params, "min-split-loss", "2");
  set_parameter(params, "grow_policy", "lossguide");
  set_parameter(params, "tree_method", "hist");
  EXPECT_EQ(params.learning_rate, 0.3);
  EXPECT_EQ(params.gamma, 2);
  EXPECT_EQ(params.grow_policy, GrowPolicy::leafwise);
}

TEST(Parameters, MistakesAreNamed) {
  EXPECT_THAT(setting_error("max_dept", "3"), HasSubstr("did you mean max_depth?"));
  EXPECT_THAT(setting_error("subsample", "0"), HasSubstr("subsample must be a number above 0 up to 1"));
  EXPECT_THAT(setting_error("n_estimators", "2.5"), HasSubstr("whole number"));
  EXPECT_THAT(setting_error("reg_lambda", "nan"), HasSubstr("reg_lambda"));
  EXPECT_THAT(setting_error("tree_method", "exact"), HasSubstr("hist"));
  EXPECT_THAT(refusal(make_rows({}), {.learning_rate = -1}), HasSubstr("learning_rate"));
}

TEST(Parameters, StoredInAModelTrainItAgain) {
  const Rows rows = make_rows({.classes = 3});
  const Model model = train(
      rows,
      {.n_estimators = 3, .learning_rate = 0.123, .subsample = 0.7, .class_weight = "balanced", .seed = 9});
  Params again;
  for (const auto& [name, value] : model.ensembles().front().parameters) set_parameter(again, name, value);
  EXPECT_EQ(train(rows, again).serialize(ModelFormat::json), model.serialize(ModelFormat::json));
}

TEST(Parameters, ThatWouldDoNothingAreRefused) {
  EXPECT_THAT(refusal(make_rows({}), {.validation_fraction = 0.3}),
              HasSubstr("without early_stopping_rounds"));
  EXPECT_THAT(refusal(make_rows({}), {.class_weight = "balanced"}), HasSubstr("regression"));
  EXPECT_THAT(refusal(make_rows({.classes = 3}), {.scale_pos_weight = 2}), HasSubstr("two classes"));
  EXPECT_THAT(refusal(make_rows({.classes = 3}), {.class_weight = "7:2"}), HasSubstr("no class \"7\""));
  EXPECT_THAT(refusal(make_rows({.classes = 3}), {.eval_metric = Metric::rmse}),
              HasSubstr("rmse needs amounts"));
  EXPECT_THAT(refusal(make_rows({.classes = 3}), {.objective = Objective::logistic}),
              HasSubstr("two classes"));
  EXPECT_THAT(refusal(make_rows({}), {.device = "cuda"}), HasSubstr("back end"));
}

TEST(Input, BadRowsAreNamed) {
  Rows rows = make_rows({.weighted = true});
  rows.features(40, 2) = -INFINITY;
  EXPECT_THAT(refusal(rows), HasSubstr("row 41: feature \"f2\" is infinite"));
  rows.weights[30] = -1;
  EXPECT_THAT(refusal(rows), HasSubstr("row 31: weight -1"));
  rows.labels[10] = NAN;
  EXPECT_THAT(refusal(rows), HasSubstr("row 11: the label is missing"));
  rows.labels.pop_back();
  EXPECT_THAT(refusal(rows), HasSubstr("300 rows but 299 labels"));
  EXPECT_THAT(refusal({}), HasSubstr("0 rows"));
}

TEST(Input, ValidationMustMatchTraining) {
  const Rows narrow = make_rows({.columns = 2});
  EXPECT_THAT(refusal(make_rows({}), {}, {.validation = {narrow}}),
              HasSubstr("validation set 1 has 2 features"));
  const Rows more_classes = make_rows({.classes = 3});
  EXPECT_THAT(refusal(make_rows({.classes = 2}), {}, {.validation = {more_classes}}), HasSubstr("class 2"));
}

TEST(Input, LabelsDecideTheTask) {
  Rows rows = make_rows({});
  const auto classes_with = [&](int distinct, Objective objective = Objective::automatic) {
    for (std::size_t row = 0; row < rows.labels.size(); ++row)
      rows.labels[row] = static_cast<float>(row % distinct);
    return train(rows, {.objective = objective, .n_estimators = 1}).schema().classes.size();
  };
  EXPECT_EQ(classes_with(32), 32);
  EXPECT_THAT(error_of([&] { classes_with(33); }), HasSubstr("--objective"));
  EXPECT_EQ(classes_with(33, Objective::softmax), 33);
  EXPECT_EQ(classes_with(5, Objective::squared_error), 0);
  EXPECT_THAT(error_of([&] { classes_with(1); }), HasSubstr("every row has class \"0\""));
}

TEST(Progress, CanCancelTraining) {
  int rounds = 0;
  const auto stop_at_three = [&](const Progress& progress) { return (rounds = progress.done) < 3; };
  EXPECT_THAT(refusal(make_rows({}), {}, {.on_progress = stop_at_three}), HasSubstr("cancelled"));
  EXPECT_EQ(rounds, 3);
}

}  // namespace
}  // namespace tussock::testing
