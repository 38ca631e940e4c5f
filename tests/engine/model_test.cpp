#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/files.h"
#include "support/synthetic.h"
#include "tussock/file.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Uses every part of the format: two ensembles, vector leaves, a category set and a threshold of minus
/// infinity.
Model written_by_hand() {
  const Tree by_category{.nodes = {{1, 1 | Node::kCategorical | Node::kMissingLeft, 0}, {0, 0, 0}, {0, 1, 0}},
                         .gains = {2.5, 0, 0},
                         .covers = {3, 1, 2},
                         .leaf_vectors = {1, 0, 0.25, 0.75},
                         .category_sets = {{0, 2}}};
  const Tree by_presence{.nodes = {{1, Node::kMissingLeft, -INFINITY}, {0, 0, -100}, {0, 0, 0}},
                         .gains = {0.1, 0, 0},
                         .covers = {3, 1, 2}};
  return Model({{{"speed"}, {"gait", {"run", "trot", "walk"}}}, "ground", {"ice", "snow"}},
               {{"votes", Link::average, {0, 0}, {by_category}},
                {"odds", Link::logistic, {0}, {by_presence}, {{"seed", "1"}}}})
      .with_recipe(R"({"window":1.7})");
}

void expect_written_by_hand(const Model& model) {
  const Matrix inputs{4, 2, {0, 0, 0, 1, 0, 2, NAN, NAN}};
  EXPECT_THAT(model.predict(inputs).values, ElementsAre(0.25, 0.75, 1, 0, 0.25, 0.75, 1, 0));
  const Matrix odds = model.predict(inputs, {.ensemble = 1});
  EXPECT_EQ(odds(0, 1), 0.5);
  EXPECT_LT(odds(3, 1), 1e-30);
  EXPECT_EQ(model.schema(), written_by_hand().schema());
  EXPECT_EQ(model.recipe(), R"({"window":1.7})");
  EXPECT_EQ(model.serialize(ModelFormat::json), written_by_hand().serialize(ModelFormat::json));
}

TEST(ModelFile, FilesOfVersionOneKeepOpening) {
  for (const char* name : {"version_1.json", "version_1.tussock"}) {
    expect_written_by_hand(
        Model::load(std::filesystem::path(TUSSOCK_SOURCE_DIR) / "tests/engine/models" / name));
  }
}

TEST(ModelFile, BothFormsHoldTheSameModel) {
  const Model trained = train(make_rows({.classes = 3, .missing = 0.2}), {.n_estimators = 10});
  for (const Model& model : {trained, written_by_hand()}) {
    for (const ModelFormat format : {ModelFormat::json, ModelFormat::binary}) {
      EXPECT_TRUE(Model::deserialize(model.serialize(format)).serialize(ModelFormat::binary) ==
                  model.serialize(ModelFormat::binary));
    }
  }
}

TEST(ModelFile, EveryCutOffCopyIsRefused) {
  for (const ModelFormat format : {ModelFormat::json, ModelFormat::binary}) {
    const std::string bytes = written_by_hand().serialize(format);
    for (std::size_t size = 0; size + 1 < bytes.size(); ++size) {
      EXPECT_THROW(Model::deserialize(bytes.substr(0, size)), Error) << size;
    }
  }
}

TEST(ModelFile, ADamagedCopyIsRefusedOrSafeToUse) {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string bytes = written_by_hand().serialize(trial % 2 == 0 ? ModelFormat::json : ModelFormat::binary);
    bytes[random() % bytes.size()] =
        trial % 4 < 2 ? static_cast<char>(random()) : "0123456789-"[random() % 11];
    try {
      const Model model = Model::deserialize(bytes);
      for (const std::size_t ensemble : {0, 1})
        model.predict(Matrix{2, 2, {0, 1, NAN, 2}}, {.ensemble = ensemble});
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 2000);
}

TEST(ModelFile, FaultsAreNamed) {
  const auto fault_with = [](const std::string& from, const std::string& to) {
    std::string text = written_by_hand().serialize(ModelFormat::json);
    text.replace(text.find(from), from.size(), to);
    return error_of([&] { Model::deserialize(text); });
  };
  EXPECT_THAT(fault_with("\"version\":1", "\"version\":2"), HasSubstr("upgrade Tussock"));
  EXPECT_THAT(fault_with("[1,1,3,", "[2,1,3,"), HasSubstr("breadth-first"));
  EXPECT_THAT(fault_with("[1,1,3,", "[1,2,3,"), HasSubstr("feature that does not exist"));
  EXPECT_THAT(fault_with("1.7", std::string(100, '[')), HasSubstr("nests"));
  EXPECT_THAT(error_of([] { Model::load(case_file("labels_gap")); }),
              HasSubstr("labels_gap.csv: this is not a Tussock model"));
}

TEST(ModelFile, TextSurvivesWindowsLineEndings) {
  std::string text = written_by_hand().serialize(ModelFormat::json);
  expect_written_by_hand(Model::deserialize(text.insert(text.size() - 1, "\r")));
}

TEST(Model, RefusesTheWrongNumberOfFeatures) {
  EXPECT_THAT(error_of([] { written_by_hand().predict(Matrix{1, 3}); }),
              HasSubstr("takes 2 features, not 3"));
}

TEST(FileWriter, LeavesTheEarlierFileUntilItCommits) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.write("model", "earlier");
  FileWriter(path).write("abandoned");
  EXPECT_EQ(read_file(path), "earlier");
  FileWriter writer(path);
  writer.write("later");
  writer.commit();
  EXPECT_EQ(read_file(path), "later");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(FileWriter, NamesWhatItCannotWrite) {
  EXPECT_THAT(error_of([] { written_by_hand().save("/dev/full"); }),
              HasSubstr("/dev/full: cannot write: No space"));
  const ScratchFolder folder;
  EXPECT_THAT(error_of([&] { written_by_hand().save(folder.path() / "absent/model"); }),
              HasSubstr("absent/model"));
}

}  // namespace
}  // namespace tussock::testing
