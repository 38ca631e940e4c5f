// The C calls, against the C++ calls that they wrap.
#include <gmock/gmock.h>

#include <thread>

#include "support/files.h"
#include "support/synthetic.h"
#include "tussock.h"
#include "tussock/fit.h"
#include "tussock/online.h"
#include "tussock/simulate.h"

namespace tussock::testing {
namespace {

using ::testing::HasSubstr;

class CApi : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(tussock_options_create(&options), TUSSOCK_OK);
    ASSERT_EQ(tussock_options_set(options, "n_estimators", "5"), TUSSOCK_OK);
  }
  void TearDown() override {
    tussock_model_free(model);
    tussock_options_free(options);
  }

  tussock_status train_model() {
    return tussock_train(&features, rows.labels.data(), rows.weights.data(), options, &model);
  }

  tussock_status load(const Model& source) {
    const std::string bytes = source.serialize(ModelFormat::binary);
    return tussock_model_load_bytes(bytes.data(), bytes.size(), &model);
  }

  std::vector<float> predict(const tussock_matrix& matrix) const {
    std::vector<float> predictions(matrix.rows * tussock_model_prediction_width(model));
    EXPECT_EQ(tussock_predict(model, &matrix, nullptr, predictions.data(), predictions.size()), TUSSOCK_OK);
    return predictions;
  }

  const Rows rows = make_rows({.columns = 2, .classes = 3, .missing = 0.1, .weighted = true});
  const tussock_matrix features = {rows.features.values.data(), rows.features.rows, 2, 0, 0, TUSSOCK_FLOAT32};
  tussock_options* options = nullptr;
  tussock_model* model = nullptr;
};

TEST_F(CApi, TrainsTheSameModelAsCpp) {
  ASSERT_EQ(tussock_options_add_feature(options, "speed", nullptr, 0), TUSSOCK_OK);
  ASSERT_EQ(tussock_options_add_feature(options, "slope", nullptr, 0), TUSSOCK_OK);
  for (const char* name : {"ice", "mud", "snow"})
    ASSERT_EQ(tussock_options_add_class(options, name), TUSSOCK_OK);
  ASSERT_EQ(train_model(), TUSSOCK_OK);
  void* bytes = nullptr;
  std::size_t size = 0;
  ASSERT_EQ(tussock_model_save_bytes(model, &bytes, &size), TUSSOCK_OK);
  const Schema schema{{{"speed"}, {"slope"}}, "", {"ice", "mud", "snow"}};
  EXPECT_TRUE(std::string(static_cast<char*>(bytes), size) ==
              train(rows, {.n_estimators = 5}, {.schema = schema}).serialize(ModelFormat::binary));
  std::free(bytes);
  EXPECT_STREQ(tussock_model_feature_name(model, 1), "slope");
  EXPECT_STREQ(tussock_model_class_name(model, 2), "snow");
  EXPECT_EQ(tussock_model_class_name(model, 3), nullptr);
}

TEST_F(CApi, TrainsOnSparseRowsWithACallbackAndExplainsTheResult) {
  // The column is 0, 2, 0, 2. The callback pulls every margin towards twice the label.
  const float values[] = {2, 2};
  const std::int32_t indices[] = {0, 0};
  const std::int64_t starts[] = {0, 0, 1, 1, 2};
  const tussock_sparse entries = {values, indices, starts};
  const float labels[] = {1, 3, 1, 3};
  const tussock_dataset data = {{&entries, 4, 1, 0, 0, TUSSOCK_CSR}, labels, 1, nullptr, nullptr, nullptr, 0};
  const tussock_objective doubled = [](void*, std::size_t count, std::size_t, const float* given,
                                       const float* margins, float* gradients, float* hessians) {
    for (std::size_t row = 0; row < count; ++row) {
      gradients[row] = margins[row] - 2 * given[row];
      hessians[row] = 1;
    }
    return 0;
  };
  for (const auto& [name, value] :
       {std::pair{"objective", "reg:squarederror"}, {"eta", "1"}, {"lambda", "0"}})
    ASSERT_EQ(tussock_options_set(options, name, value), TUSSOCK_OK);
  ASSERT_EQ(tussock_options_set_objective(options, doubled, nullptr), TUSSOCK_OK);
  ASSERT_EQ(tussock_train_dataset(&data, options, &model), TUSSOCK_OK) << tussock_last_error();

  const auto near = ::testing::FloatNear(1e-3F);
  EXPECT_THAT(predict(data.features), ::testing::Pointwise(near, {2.F, 6.F, 2.F, 6.F}));
  std::vector<float> shares(8);
  ASSERT_EQ(tussock_shap_values(model, &data.features, nullptr, shares.data(), shares.size()), TUSSOCK_OK);
  EXPECT_THAT(shares, ::testing::Pointwise(near, {-2.F, 4.F, 2.F, 4.F, -2.F, 4.F, 2.F, 4.F}));
  EXPECT_EQ(tussock_shap_values(model, &data.features, nullptr, shares.data(), 7), TUSSOCK_BAD_USAGE);

  tussock_model* first = nullptr;
  ASSERT_EQ(tussock_model_take_rounds(model, 0, 1, &first), TUSSOCK_OK);
  std::vector<std::uint32_t> leaves(4);
  EXPECT_EQ(tussock_predict_leaves(first, &data.features, nullptr, leaves.data(), leaves.size()), TUSSOCK_OK);
  EXPECT_THAT(leaves, ::testing::ElementsAre(1, 2, 1, 2));
  tussock_model_free(first);
}

TEST_F(CApi, RefusesASparseMatrixOnTheDeviceWithoutReadingIt) {
  const tussock_sparse unreadable = {};
  for (const int form : {TUSSOCK_CSR, TUSSOCK_CSC}) {
    const tussock_matrix matrix = {&unreadable, 4, 1, 0, 0, form | TUSSOCK_ON_DEVICE};
    EXPECT_EQ(tussock_train(&matrix, rows.labels.data(), nullptr, options, &model), TUSSOCK_BAD_USAGE);
    EXPECT_THAT(tussock_last_error(), ::testing::HasSubstr("at most one of"));
  }
}

TEST_F(CApi, KeepsTheNamesOfCategories) {
  const char* const gaits[] = {"run", "walk"};
  const float codes[] = {0, 1, 0, 1};
  const tussock_matrix column = {codes, 4, 1, 0, 0, TUSSOCK_FLOAT32};
  ASSERT_EQ(tussock_options_add_feature(options, "gait", gaits, 2), TUSSOCK_OK);
  ASSERT_EQ(tussock_train(&column, codes, nullptr, options, &model), TUSSOCK_OK);
  EXPECT_STREQ(tussock_model_category_name(model, 0, 1), "walk");
  EXPECT_EQ(tussock_model_category_name(model, 1, 0), nullptr);
}

TEST_F(CApi, PredictsFromEveryLayoutAndRowByRow) {
  const Model source = train(rows, {.n_estimators = 5});
  const std::vector<float> expected = source.predict(rows.features).values;
  ASSERT_EQ(load(source), TUSSOCK_OK);
  EXPECT_EQ(predict(features), expected);
  std::vector<double> by_column(rows.features.values.size());
  for (std::size_t at = 0; at < by_column.size(); ++at)
    by_column[at] = rows.features(at % features.rows, at / features.rows);
  EXPECT_EQ(predict({by_column.data(), features.rows, 2, 1, features.rows, TUSSOCK_FLOAT64}), expected);
  std::vector<float> singly(expected.size());
  for (std::size_t row = 0; row < features.rows; ++row) {
    ASSERT_EQ(tussock_predict_row(model, rows.features.row(row).data(), 2, &singly[3 * row], 3), TUSSOCK_OK);
  }
  EXPECT_EQ(singly, expected);
}

TEST_F(CApi, ReadsBackWhatItSavesAndExports) {
  const ScratchFolder folder;
  ASSERT_EQ(train_model(), TUSSOCK_OK);
  const std::vector<float> expected = predict(features);
  ASSERT_EQ(tussock_model_save(model, (folder.path() / "ours").c_str()), TUSSOCK_OK);
  ASSERT_EQ(tussock_model_export(model, "xgboost", (folder.path() / "theirs.json").c_str()), TUSSOCK_OK);
  for (const char* name : {"ours", "theirs.json"}) {
    tussock_model_free(model);
    ASSERT_EQ(tussock_model_load((folder.path() / name).c_str(), &model), TUSSOCK_OK);
    EXPECT_EQ(predict(features), expected);
  }
}

TEST_F(CApi, ProgressSeesValidationScoresAndCanCancel) {
  std::vector<double> losses;
  const tussock_progress stop_at_three = [](void* context, int done, int, const double* scores,
                                            size_t count) {
    static_cast<std::vector<double>*>(context)->push_back(scores[count - 1]);
    return done == 3 ? 1 : 0;
  };
  ASSERT_EQ(tussock_options_add_validation(options, &features, rows.labels.data(), nullptr), TUSSOCK_OK);
  ASSERT_EQ(tussock_options_set_progress(options, stop_at_three, &losses), TUSSOCK_OK);
  EXPECT_EQ(train_model(), TUSSOCK_CANCELLED);
  EXPECT_EQ(model, nullptr);
  ASSERT_EQ(losses.size(), 3);
  EXPECT_LT(losses[2], losses[0]);
}

TEST_F(CApi, MistakesGiveAStatusAndAMessageOnTheirOwnThread) {
  EXPECT_EQ(tussock_options_set(options, "max_dept", "3"), TUSSOCK_BAD_USAGE);
  std::jthread([&] {
    EXPECT_STREQ(tussock_last_error(), "");
    EXPECT_EQ(tussock_model_load("absent.model", &model), TUSSOCK_BAD_DATA);
    EXPECT_THAT(tussock_last_error(), HasSubstr("absent.model"));
  }).join();
  EXPECT_THAT(tussock_last_error(), HasSubstr("did you mean max_depth"));
  float room[3] = {};
  EXPECT_EQ(tussock_predict_row(nullptr, room, 2, room, 3), TUSSOCK_BAD_USAGE);
  EXPECT_EQ(tussock_train(&features, nullptr, nullptr, nullptr, &model), TUSSOCK_BAD_USAGE);
  EXPECT_STREQ(tussock_last_error(), "labels is null");
  ASSERT_EQ(train_model(), TUSSOCK_OK);
  EXPECT_EQ(tussock_predict(model, &features, nullptr, room, 3), TUSSOCK_BAD_USAGE);
  EXPECT_EQ(tussock_predict_row(model, room, 3, room, 3), TUSSOCK_BAD_DATA);
  tussock_online* online = nullptr;
  EXPECT_NE(tussock_online_create(model, nullptr, &online), TUSSOCK_OK);
}

TEST_F(CApi, ClassifiesAStreamAsCppDoes) {
  std::vector<Recording> recordings = simulate_recordings(1);
  for (Recording& recording : recordings) {
    recording.streams.resize(1);
    std::erase_if(recording.streams[0].channels, [](const Channel& channel) { return channel.name != "az"; });
  }
  const Model source = fit(make_signal_examples(recordings, {.recipe = "statistics"}),
                           make_plan(&find_recipe("statistics"), {{{"n_estimators", "3"}}}));
  ASSERT_EQ(load(source), TUSSOCK_OK);
  const tussock_channel channels[] = {{0, "unused", 0}, {0, "az", 100}};
  tussock_online_options settings = tussock_online_defaults();
  settings.channels = channels;
  settings.channel_count = 2;
  tussock_online* online = nullptr;
  ASSERT_EQ(tussock_online_create(model, &settings, &online), TUSSOCK_OK) << tussock_last_error();
  tussock_channel listed;
  ASSERT_EQ(tussock_online_channel(online, 1, &listed), 1);
  EXPECT_STREQ(listed.name, "az");
  EXPECT_EQ(tussock_online_channel(online, 2, &listed), 0);

  OnlineClassifier reference(source);
  int decisions = 0;
  tussock_decision decision;
  for (std::int64_t step = 0; step < 400; ++step) {
    const double values[] = {0, 9.81 + std::sin(step * step)};
    EXPECT_EQ(tussock_online_push(online, 0, step * 10'000'000, values, 2), TUSSOCK_OK);
    for (const Decision& expected : reference.push(0, step * 10'000'000, std::span(values).last(1))) {
      decisions += tussock_online_next(online, &decision);
      EXPECT_EQ(decision.nanoseconds, expected.stamp);
      EXPECT_EQ(decision.label, expected.label);
      EXPECT_TRUE(std::ranges::equal(std::span(decision.probabilities, decision.probability_count),
                                     expected.probabilities));
    }
    EXPECT_EQ(tussock_online_next(online, &decision), 0);
  }
  EXPECT_GT(decisions, 5);
  EXPECT_EQ(tussock_online_finish(online), TUSSOCK_OK);
  tussock_online_free(online);
}

}  // namespace
}  // namespace tussock::testing
