#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "support/backend_suite.h"
#include "support/random_jobs.h"

namespace tussock::testing {
namespace {

INSTANTIATE_TEST_SUITE_P(Cpu, OnBackend, ::testing::Values(+[] { return std::shared_ptr<const Backend>(); }));

TEST(Determinism, ThreadCountDoesNotChangeAByte) {
  for (unsigned seed = 0; seed < 90; ++seed) {
    const RandomJob job = (seed % 3 == 0 ? random_forest_job : random_boosting_job)(seed, 9000);
    const std::string expected = outcome_of(job, 1);
    for (const int threads : {2, 7})
      EXPECT_TRUE(outcome_of(job, threads) == expected) << "seed " << seed << ", " << threads;
  }
}

TEST(Determinism, BranchesThatSingleThreadsFinishDoNotChangeAByte) {
  for (const int classes : {0, 3}) {
    const Shape shape{.rows = 40'000, .columns = 7, .classes = classes, .missing = 0.1};
    const Params params{.n_estimators = 2, .max_depth = 12, .subsample = classes == 0 ? 1 : 0.7};
    const RandomJob job = with_categories(
        {make_rows(shape), make_rows({.columns = 7, .classes = classes}), params, classes}, 20);
    const std::string expected = outcome_of(job, 1);
    for (const int threads : {2, 5})
      EXPECT_TRUE(outcome_of(job, threads) == expected) << classes << ", " << threads;
  }
}

TEST(Determinism, ManyShortSparseRowsGiveTheModelOfDenseOnes) {
  Rows rows = make_rows({.rows = 20'000, .columns = 14});
  // One row in fifty is full, and so takes several runs.
  for (std::size_t at = 0; at < rows.features.values.size(); ++at) {
    if (at / 14 % 50 != 0 && at % 11 != 0) rows.features.values[at] = 0;
  }
  const SparseMatrix sparse = to_sparse(rows.features);
  EXPECT_EQ(train({sparse, rows.labels}, {.n_estimators = 3}).predict(rows.features).values,
            train(rows, {.n_estimators = 3}).predict(rows.features).values);
}

TEST(Determinism, SimdTargetDoesNotChangeAByte) {
  for (unsigned seed = 100; seed < 220; ++seed) {
    const RandomJob job = (seed % 2 == 0 ? random_forest_job : random_boosting_job)(seed, 1500);
    const std::string expected = outcome_of(job, 1);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(outcome_of(job, 1) == expected) << "seed " << seed << ", " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Determinism, SharedBinsDoNotChangeAByte) {
  const Rows rows = make_rows({.rows = 600, .columns = 5, .classes = 3, .missing = 0.1, .weighted = true});
  const Rows others = make_rows({.rows = 600, .columns = 5, .classes = 3, .seed = 9});
  const BinCache bins(rows.features);
  for (const Params& params :
       std::vector<Params>{{.n_estimators = 3},
                           {.n_estimators = 3, .max_bin = 16},
                           {.n_estimators = 3, .class_weight = "0:0"},
                           {.n_estimators = 3, .early_stopping_rounds = 1},
                           {.learner = Learner::forest, .n_estimators = 3, .max_bin = 16},
                           {.n_estimators = 3, .max_depth = 2}}) {
    for (const Rows* data : {&rows, &others}) {
      EXPECT_TRUE(train(*data, params, {.bins = &bins}).serialize(ModelFormat::binary) ==
                  train(*data, params).serialize(ModelFormat::binary));
    }
  }
}

TEST(Determinism, FeaturesAreNotReadOnceTheyAreBinned) {
  for (const int bins : {256, 1024}) {
    Rows rows = make_rows({.rows = 3000, .columns = 4, .missing = 0.1});
    const Params params{
        .n_estimators = 3, .max_depth = 14, .max_bin = bins, .reg_lambda = 0, .subsample = 0.8};
    const std::string expected = train(rows, params).serialize(ModelFormat::binary);
    const auto erase = [&] { std::ranges::fill(rows.features.values, 0); };
    EXPECT_TRUE(train(rows, params, {.on_binned = erase}).serialize(ModelFormat::binary) == expected);
    EXPECT_EQ(std::ranges::count(rows.features.values, 0), 12'000);
  }
}

TEST(Determinism, SparseAndDenseInputGiveOneModel) {
  for (unsigned seed = 300; seed < 600; ++seed) {
    RandomJob job = (seed % 3 == 0 ? random_forest_job : random_boosting_job)(seed, 1500);
    const std::string expected = outcome_of(job, 1);
    job.sparse = !job.sparse;
    EXPECT_TRUE(outcome_of(job, 1) == expected) << "seed " << seed;
  }
}

TEST(Determinism, MemoryLayoutOfTheInputDoesNotChangeAByte) {
  const Rows rows = make_rows({.missing = 0.1});
  const Matrix& wide = rows.features;
  std::vector<float> by_column(wide.values.size());
  for (std::size_t at = 0; at < by_column.size(); ++at) by_column[at] = wide(at % wide.rows, at / wide.rows);
  const MatrixView view{by_column.data(), wide.rows, wide.columns, 1, wide.rows};
  const Model model = train(rows, {.n_estimators = 5});
  EXPECT_EQ(train({view, rows.labels}, {.n_estimators = 5}).serialize(ModelFormat::json),
            model.serialize(ModelFormat::json));
  EXPECT_EQ(model.predict(view).values, model.predict(wide).values);
}

TEST(Determinism, ManyThreadsMayTrainAndPredictAtOnce) {
  const Rows rows = make_rows({.rows = 2000, .classes = 3});
  const Params params{.n_estimators = 4, .threads = 2};
  const Model shared = train(rows, params);
  const Matrix expected = shared.predict(rows.features);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      EXPECT_EQ(shared.predict(rows.features).values, expected.values);
      EXPECT_EQ(train(rows, params).predict(rows.features).values, expected.values);
    });
  }
}

TEST(Determinism, AForkedChildCanTrain) {
  const Rows rows = make_rows({.rows = 3000, .classes = 4});
  const Params params{.n_estimators = 3, .threads = 2};
  const std::string expected = train(rows, params).serialize(ModelFormat::binary);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(train(rows, params).serialize(ModelFormat::binary) == expected ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Determinism, AChildForkedInTrainingCanFinishAndTrainAgain) {
  const Rows rows = make_rows({.rows = 3000, .classes = 4});
  const Params params{.n_estimators = 3, .threads = 2};
  pid_t child = -1;
  const auto fork_once = [&](const Progress&) {
    if (child < 0) child = fork();
    if (child == 0) alarm(60);
    return true;
  };
  const std::string first = train(rows, params, {.on_progress = fork_once}).serialize(ModelFormat::binary);
  if (child == 0) _exit(train(rows, params).serialize(ModelFormat::binary) == first ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace tussock::testing
