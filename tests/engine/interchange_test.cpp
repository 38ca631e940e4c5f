// What needs no XGBoost to check. tests/python/package compares with XGBoost itself.
#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/synthetic.h"
#include "tussock/export.h"
#include "tussock/file.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::string_literals;

std::string saved_by_xgboost(const std::string& name) {
  return read_file(std::filesystem::path(TUSSOCK_SOURCE_DIR) / "tests/python/xgboost_models" / name);
}

std::string fault_in(const std::string& bytes) {
  return error_of([&] { Model::deserialize(bytes); });
}

std::string fault_with(const std::string& from, const std::string& to) {
  std::string text = saved_by_xgboost("2.1-regression.json");
  return fault_in(text.replace(text.find(from), from.size(), to));
}

Model stump(const Schema& schema, float threshold) {
  const Tree tree{.nodes = {{1, Node::kMissingLeft, threshold}, {0, 0, 1}, {0, 0, 2}},
                  .gains = {1, 0, 0},
                  .covers = {2, 1, 1}};
  return {schema, {{.base_scores = {10}, .trees = {tree}}}};
}

TEST(XgboostFile, AnExportReadsBackWithTheSameBitsAndNames) {
  Rows rows = make_rows({.columns = 2, .classes = 3, .missing = 0.2});
  for (std::size_t row = 0; row < rows.features.rows; ++row)
    rows.features(row, 1) = rows.features(row, 1) > 0 ? 1 : 0;
  const Schema schema{{{"gradient_booster"}, {"\"NaN\" \\\n", {"é", "a"}}}, "", {"ice", "-Infinity", "snow"}};
  const Model model = train(rows, {.n_estimators = 5}, {.schema = schema});
  const Model back = Model::deserialize(export_model(model, ExportFormat::xgboost));
  EXPECT_EQ(back.schema(), (Schema{schema.features, "", schema.classes, Absent::missing}));
  EXPECT_EQ(back.predict(rows.features).values, model.predict(rows.features).values);
  EXPECT_EQ(Model::deserialize(model.serialize(ModelFormat::json)).schema(), schema);
}

TEST(XgboostFile, AThresholdOfMinusInfinitySeparatesMissingFromPresent) {
  const Model model = Model::deserialize(export_model(stump({{{"x"}}}, -INFINITY), ExportFormat::xgboost));
  EXPECT_THAT(model.predict(Matrix{3, 1, {NAN, -INFINITY, 0}}).values, ElementsAre(11, 12, 12));
}

TEST(XgboostFile, WhatIsNotSupportedIsNamed) {
  EXPECT_THAT(fault_with("reg:squarederror", "survival:cox"), HasSubstr("objective survival:cox"));
  EXPECT_THAT(fault_with("\"gbtree\"", "\"gblinear\""), HasSubstr("booster gblinear"));
  EXPECT_THAT(fault_in("binf...."), HasSubstr("old binary format"));
  EXPECT_THAT(error_of([] { export_model(stump({{{"bell\a"}}}, 0), ExportFormat::xgboost); }),
              HasSubstr("control character that follows \"bell\""));
  const Model one = stump({{{"x"}}}, 0);
  const Model two(one.schema(), {one.ensembles()[0], one.ensembles()[0]});
  EXPECT_THAT(error_of([&] { export_model(two, ExportFormat::c); }), HasSubstr("2 ensembles"));
}

TEST(XgboostFile, HostileSizesAndShapesAreRefused) {
  const std::string trillion = "L\0\0\1\0\0\0\0\0"s;
  EXPECT_THAT(fault_in("{i\1a[$Z#" + trillion + '}'), HasSubstr("more values than it has bytes"));
  EXPECT_THAT(fault_in("{i\1a[$d#" + trillion + '}'), HasSubstr("cut off"));
  EXPECT_THAT(fault_in("{i\1aS" + trillion + '}'), HasSubstr("cut off"));
  EXPECT_THAT(fault_in("{i\1a" + std::string(1 << 20, '[')), HasSubstr("nests"));
  EXPECT_THAT(fault_in("{\"gradient_booster\":" + std::string(1 << 20, '[')), HasSubstr("nests"));
  EXPECT_THAT(fault_with("\"num_class\":\"0\"", "\"num_class\":\"4000000000\""), HasSubstr("num_class"));
  EXPECT_THAT(fault_with("\"num_feature\":\"2\",\"num_t", "\"num_feature\":\"4000000000\",\"num_t"),
              HasSubstr("num_feature"));
  EXPECT_THAT(fault_with("\"left_children\":[1,", "\"left_children\":[0,"), HasSubstr("cycle"));
  EXPECT_THAT(fault_with("\"left_children\":[1,", "\"left_children\":[99,"), HasSubstr("left_children"));
}

TEST(XgboostFile, ADamagedCopyIsRefusedOrSafeToUse) {
  std::mt19937 random(1);
  for (const char* name : {"1.7-dart.ubj", "2.1-binary.ubj", "2.1-regression.json", "2.1-vectors.json"}) {
    const std::string whole = saved_by_xgboost(name);
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
      std::string bytes = whole;
      EXPECT_THROW(Model::deserialize(bytes.substr(0, random() % bytes.size())), Error);
      bytes[random() % bytes.size()] = trial % 2 == 0 ? static_cast<char>(random()) : "0129-"[random() % 5];
      try {
        const Model model = Model::deserialize(bytes);
        model.predict(Matrix{2, model.schema().features.size()});
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 100) << name;
  }
}

}  // namespace
}  // namespace tussock::testing
