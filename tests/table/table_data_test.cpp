#include "tussock/table_data.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "table/notes.h"
#include "table/reading.h"

namespace tussock::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;

TableData training(const char* text, const ColumnRoles& roles = {},
                   Objective objective = Objective::automatic) {
  return read_training_data(file_of(text), roles, objective);
}

std::string training_error(const char* text, const ColumnRoles& roles = {}) {
  return error_of([&] { training(text, roles); });
}

TEST(TrainingData, EachColumnTakesItsRole) {
  std::string notes;
  const TableData data = read_training_data(
      file_of("id,x,gait,w,run,Surface\n26_0,1.5,10,2,b,snow\n7,2.5,9,0,a,ice\n"),
      {.label = "surface", .weight = "w", .group = "run", .drop = {"1"}, .categorical = {"gait"}},
      Objective::automatic, notes_into(notes));
  EXPECT_TRUE(data.schema == (Schema{{{"x"}, {"gait", {"9", "10"}}}, "Surface", {"ice", "snow"}}));
  EXPECT_EQ(data.features.values, (Floats{1.5, 1, 2.5, 0}));
  EXPECT_EQ(data.labels, (Floats{1, 0}));
  EXPECT_EQ(data.weights, (Floats{2, 0}));
  EXPECT_EQ(data.groups.codes, (std::vector<std::uint32_t>{1, 0}));
  EXPECT_THAT(notes, AllOf(HasSubstr("2 classes: \"ice\", \"snow\""), HasSubstr("categories: \"gait\"")));
}

TEST(TrainingData, NumericClassesComeBackAsGiven) {
  EXPECT_EQ(read_training_data(TableFile(case_file("labels_gap"))).schema.classes, (Names{"1", "2", "7"}));
  const TableData large = training("x,y\n0,9007199254740993\n0,9007199254740992\n0,-1\n");
  EXPECT_EQ(large.schema.classes, (Names{"-1", "9007199254740992", "9007199254740993"}));
  EXPECT_EQ(large.labels, (Floats{2, 1, 0}));
  EXPECT_EQ(training("x,y\n0,01\n0,1\n0,other\n", {.categorical = {"y"}}).schema.classes,
            (Names{"01", "1", "other"}));
}

TEST(TrainingData, AmountsAreRegressionAndTheObjectiveOverrides) {
  std::string notes;
  EXPECT_EQ(
      read_training_data(file_of("x,y\n0,0.5\n1,7\n"), {}, Objective::automatic, notes_into(notes)).labels,
      (Floats{0.5, 7}));
  EXPECT_THAT(notes, HasSubstr("regression"));
  EXPECT_EQ(training("x,y\n0,3\n1,1700000000\n", {}, Objective::squared_error).labels, (Floats{3, 1.7e9}));
  EXPECT_THAT(error_of([] { training("x,y\n0,a\n", {}, Objective::squared_error); }),
              HasSubstr("not a number"));
}

TEST(TrainingData, TheLabelIsGuessedOnlyFromOneUsualName) {
  EXPECT_EQ(training("Class,x\n1,2\n").schema.label, "Class");
  EXPECT_THAT(training_error("x,y,label\n1,2,3\n"), HasSubstr("both \"y\" and \"label\""));
  EXPECT_THAT(training_error("a,b\n1,2\n"), HasSubstr("--label"));
}

TEST(TrainingData, RecordingsAndRowNumbersAreNotFeaturesUnlessAsked) {
  const char* text = ",x,recording,y\n0,5,a,1\n";
  EXPECT_EQ(training(text).features.values, Floats{5});
  EXPECT_EQ(training(text).group, "recording");
  EXPECT_EQ(training(text, {.categorical = {"recording"}}).features.columns, 2);
}

TEST(TrainingData, IdsAndClocksAreLeftOutOnlyIfTheirValuesAgreeWithTheirNames) {
  std::string notes;
  const TableData data = read_training_data(file_of("PassengerId,Time (s),timestamp,shop_id,time,x,y\n"
                                                    "9,0.1,2024-05-31 10:00:00,4,3,1,a\n"
                                                    "2,0.2,2024-05-31 10:00:01,4,1,2,b\n"
                                                    "5,0.3,2024-05-31 10:00:02,6,2,3,a\n"),
                                            {}, Objective::automatic, notes_into(notes));
  EXPECT_TRUE(data.schema.features == (std::vector<Feature>{{"shop_id"}, {"time"}, {"x"}}));
  EXPECT_THAT(notes, AllOf(HasSubstr("\"PassengerId\" looks like an id"),
                           HasSubstr("\"Time (s)\" looks like a clock")));
  EXPECT_EQ(training("id,y\n1,a\n2,b\n").features.columns, 1);
}

TEST(TrainingData, BadCellsAreErrorsThatNameLineAndColumn) {
  const auto case_error = [](const char* name) {
    return error_of([&] { read_training_data(TableFile(case_file(name))); });
  };
  EXPECT_THAT(case_error("nan_label"), HasSubstr(":12: column \"y\": the label is missing"));
  EXPECT_THAT(case_error("inf_feature"), HasSubstr(":21: column \"x\": the value is infinite"));
  EXPECT_THAT(training_error("x,y\n1,a\n\n2,\n"), HasSubstr("t.csv:4: column \"y\": the label is missing"));
  EXPECT_THAT(training_error("x,w,y\n1,1,0\n2,-1,1\n", {.weight = "w"}),
              HasSubstr(":3: column \"w\": the weight -1"));
  EXPECT_THAT(training_error("x,w,y\n1,inf,0\n", {.weight = "w"}), HasSubstr(":2: column \"w\""));
  EXPECT_THAT(training_error("x,g,y\n1,,0\n", {.group = "g"}),
              HasSubstr(":2: column \"g\": the group is missing"));
}

TEST(TrainingData, RolesThatClashOrLeaveNothingAreRefused) {
  EXPECT_THAT(training_error("x,y\n1,0\n", {.label = "y", .weight = "2"}), HasSubstr("more than one"));
  EXPECT_THAT(training_error("x,y\n1,0\n", {.drop = {"x"}}), HasSubstr("no column is left"));
  EXPECT_THAT(training_error("x,x,y\n1,2,0\n"), HasSubstr("both named \"x\""));
}

const Schema kTrained{{{"x"}, {"gait", {"run", "walk"}}, {"z"}}, "y", {"-1", "1"}};

TEST(PredictionData, ColumnsAreMatchedByNameAndOthersIgnored) {
  std::string notes;
  const TableFile file = file_of("Z,junk,x,gait,y\n-inf,1,2,walk,\n3,a,4,hop,\n");
  EXPECT_THAT(read_prediction_data(file, kTrained, {}, notes_into(notes)).features.values,
              ::testing::ElementsAre(2, 1, -INFINITY, 4, ::testing::IsNan(), 3));
  EXPECT_THAT(notes, AllOf(HasSubstr("t.csv:3: column \"gait\": \"hop\""), HasSubstr("1 of 2 rows")));
  EXPECT_THAT(error_of([] { read_prediction_data(file_of("x,gait\n1,run\n"), kTrained); }),
              HasSubstr("there is no column \"z\""));
}

TEST(PredictionData, WithoutAHeaderColumnsAreMatchedByPosition) {
  const auto values = [](const char* text, const Schema& schema, const ColumnRoles& roles = {}) {
    return read_prediction_data(file_of(text), schema, roles).features.values;
  };
  EXPECT_EQ(values("2,walk,3\n", kTrained), (Floats{2, 1, 3}));
  EXPECT_EQ(values("1,2,walk,3\n", kTrained, {.label = "1"}), (Floats{2, 1, 3}));
  EXPECT_THAT(error_of([&] { values("1,2,walk,3\n", kTrained); }), HasSubstr("--label"));

  const Schema unnamed = training("0,5,6\n1,7,8\n", {.label = "1"}).schema;
  for (const char* text : {"2,3\n", "1,2,3\n", "a,b\n2,3\n"})
    EXPECT_EQ(values(text, unnamed), (Floats{2, 3})) << text;
  EXPECT_EQ(read_scoring_data(file_of("1,2,3\n"), unnamed).labels, Floats{1});
  EXPECT_THAT(error_of([&] { read_scoring_data(file_of("2,3\n"), unnamed); }), HasSubstr("--label"));
}

TEST(ScoringData, LabelsAreTheModelsClassesHoweverTheyAreSpelt) {
  const TableData data =
      read_scoring_data(file_of("y,x,gait,z,w\n+1,0,run,0,2\n-1.0,0,run,0,3\n"), kTrained, {.weight = "w"});
  EXPECT_EQ(data.labels, (Floats{1, 0}));
  EXPECT_EQ(data.weights, (Floats{2, 3}));
  EXPECT_THAT(error_of([] { read_scoring_data(file_of("y,x,gait,z\n5,0,run,0\n"), kTrained); }),
              HasSubstr("t.csv:2: column \"y\": \"5\" is not among the model's classes"));
  EXPECT_THAT(error_of([] { read_scoring_data(file_of("x,gait,z\n0,run,0\n"), kTrained); }),
              HasSubstr("there is no column \"y\""));
}

}  // namespace
}  // namespace tussock::testing
