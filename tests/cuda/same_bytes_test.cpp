#include "cuda/same_bytes.h"

#include <gmock/gmock.h>

#include "jobs.h"
#include "support/errors.h"
#include "support/random_jobs.h"

namespace tussock::testing {
namespace {

::testing::AssertionResult matches_cpu(const RandomJob& job, const cuda::OpenDevice& open) {
  if (outcome_of(job, 1, cuda::make_backend(open).get()) == outcome_of(job, 1))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the bytes differ";
}

RandomJob job_of(const Shape& shape, const Params& params) {
  return {make_rows(shape), make_rows({.rows = 50, .columns = shape.columns, .classes = shape.classes}),
          params, shape.classes};
}

TEST_P(SameBytes, InBoosting) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    ASSERT_TRUE(matches_cpu(random_boosting_job(seed, GetParam().most_rows), GetParam().open(seed)))
        << "seed " << seed;
  }
}

TEST_P(SameBytes, InForests) {
  for (unsigned seed = 0; seed < 80; ++seed) {
    ASSERT_TRUE(matches_cpu(random_forest_job(seed, GetParam().most_rows), GetParam().open(seed)))
        << "seed " << seed;
  }
}

TEST_P(SameBytes, InSmallJobs) {
  for (unsigned seed = 200; seed < 216; ++seed) {
    const RandomJob job = (seed % 4 == 0 ? random_forest_job : random_boosting_job)(seed, 400);
    ASSERT_TRUE(matches_cpu(job, GetParam().open(seed))) << "seed " << seed;
  }
}

// The kernels have one way for all columns and trees, so they check the CPU's special ones.
TEST_P(SameBytes, WhenTheCpuBundlesColumnsAndSkipsTheirUsualValues) {
  RandomJob job = job_of({.rows = 17'000, .columns = 60, .classes = 2}, {.n_estimators = 2, .max_depth = 3});
  for (std::size_t at = 0; at < job.rows.features.values.size(); ++at) {
    float& value = job.rows.features.values[at];
    const std::size_t column = at % 60;
    const float step = std::floor(std::clamp(value, -1.0F, 1.0F) * static_cast<float>(1 + column % 7) / 2);
    value = column % 3 == 0 ? step : std::abs(value) > 1.6F ? step : column % 3 == 1 ? 0 : NAN;
  }
  EXPECT_TRUE(matches_cpu(job, GetParam().open(0)));
  job.params.colsample_bytree = 0.5;
  job.params.min_samples_leaf = 3;
  EXPECT_TRUE(matches_cpu(with_categories(job, 5), GetParam().open(1)));
}

TEST_P(SameBytes, WhenTreesAreTooLargeForTheCpuToRoute) {
  for (const double subsample : {1.0, 0.8}) {
    RandomJob job = job_of({.rows = 1500, .columns = 3, .missing = 0.1},
                           {.n_estimators = 2, .max_depth = 16, .reg_lambda = 0, .subsample = subsample});
    ASSERT_GT(train(job.rows, job.params).ensembles()[0].trees[0].nodes.size(), 600);
    EXPECT_TRUE(matches_cpu(job, GetParam().open(0)));
  }
}

TEST_P(SameBytes, WhenNodesSpanManyChunks) {
  const Shape shape{.rows = 30 * GetParam().most_rows, .columns = 5, .classes = 3, .missing = 0.1};
  EXPECT_TRUE(matches_cpu(job_of(shape, {.n_estimators = 2, .subsample = 0.9}), GetParam().open(0)));
}

TEST_P(SameBytes, WithThousandsOfFeatures) {
  EXPECT_TRUE(
      matches_cpu(job_of({.rows = 200, .columns = 3001, .distinct = 20}, {.n_estimators = 1, .max_depth = 4}),
                  GetParam().open(0)));
}

TEST_P(SameBytes, WhenOneFeatureOutgrowsSharedMemory) {
  const Params params{.n_estimators = 1, .max_depth = 3, .max_bin = 20'000};
  EXPECT_TRUE(
      matches_cpu(job_of({.rows = 25'000, .columns = 3, .missing = 0.05}, params), GetParam().open(0)));
}

TEST_P(SameBytes, InTreesWithNoLimitOfDepth) {
  const Params params{.n_estimators = 1, .max_depth = 0, .reg_lambda = 0};
  EXPECT_TRUE(matches_cpu(job_of({.rows = 3000, .columns = 2}, params), GetParam().open(0)));
}

TEST_P(SameBytes, InPredictionWithCategories) {
  const Tree tree{.nodes = {{1, Node::kCategorical | Node::kMissingLeft, 1}, {0, 0, -1}, {0, 0, 1}},
                  .gains = {1, 0, 0},
                  .covers = {2, 1, 1},
                  .category_sets = {{0}, {1, 3}}};
  const Model model({.features = {{"kind", {"a", "b", "c", "d"}}}},
                    {{.base_scores = {0}, .trees = {tree, tree}}});
  const Matrix rows{5, 1, {0, 1, 2, 3, NAN}};
  const auto backend = cuda::make_backend(GetParam().open(0));
  EXPECT_THAT(model.predict(rows, {.backend = backend.get()}).values,
              ::testing::ElementsAre(-2, 2, -2, 2, -2));
}

/// The features as doubles, column by column, in the device's memory.
struct ResidentFeatures {
  ResidentFeatures(const Matrix& features, const cuda::OpenDevice& open) {
    std::vector<double> values(features.values.size());
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = features(at % features.rows, at / features.rows);
    memory = open()->allocate(values.size() * sizeof(double));
    open()->copy_in(memory.get(), values.data(), values.size() * sizeof(double));
    view = {reinterpret_cast<const double*>(memory.get()), features.rows, features.columns, 1, features.rows};
    view.data.on_device = true;
  }

  std::shared_ptr<std::byte> memory;
  MatrixView view;
};

TEST_P(SameBytes, FromFeaturesThatAreAlreadyOnTheDevice) {
  Rows rows = make_rows({.classes = 3, .missing = 0.1, .weighted = true});
  rows.weights[7] = 0;
  const cuda::OpenDevice open = GetParam().open(0);
  const auto backend = cuda::make_backend(open);
  const ResidentFeatures resident(rows.features, open);
  const Dataset data{resident.view, rows.labels, rows.weights};
  for (const Learner learner : {Learner::boost, Learner::forest}) {
    const Params params{.learner = learner, .n_estimators = 2};
    TrainOptions options{.backend = backend.get()};
    if (learner == Learner::boost) options.validation = {data};
    const Model expected = train(rows, params);
    EXPECT_TRUE(train(data, params, options).serialize(ModelFormat::binary) ==
                expected.serialize(ModelFormat::binary));
    EXPECT_EQ(expected.predict(resident.view, {.backend = backend.get()}).values,
              expected.predict(rows.features).values);
  }
  EXPECT_THAT(error_of([&] { train(data); }), ::testing::HasSubstr("set device to cuda"));

  rows.features(20, 3) = rows.features(30, 1) = INFINITY;
  const ResidentFeatures infinite(rows.features, open);
  EXPECT_THAT(error_of([&] { train({infinite.view, rows.labels}, {}, {.backend = backend.get()}); }),
              ::testing::HasSubstr("row 21: feature \"f3\" is infinite"));
}

}  // namespace
}  // namespace tussock::testing
