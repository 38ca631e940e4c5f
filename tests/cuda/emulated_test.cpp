// The suites under emulation, and what only an emulator can observe.
#include <gmock/gmock.h>

#include "boosting_plan.h"
#include "cuda/emulator.h"
#include "cuda/same_bytes.h"
#include "support/errors.h"
#include "support/random_jobs.h"

namespace tussock::testing {
namespace {

cuda::OpenDevice small_card(unsigned seed) {
  return [card = std::make_shared<EmulatedCard>(seed)] { return open_emulated(card); };
}

INSTANTIATE_TEST_SUITE_P(Emulated, OnBackend, ::testing::Values(+[] {
                           return emulated_backend(std::make_shared<EmulatedCard>());
                         }));
INSTANTIATE_TEST_SUITE_P(Emulated, SameBytes, ::testing::Values(DeviceUnderTest{small_card, 600}));

RandomJob plain_job(const Shape& shape, const Params& params) {
  return {make_rows(shape), make_rows({.rows = 300, .columns = shape.columns, .classes = shape.classes}),
          params, shape.classes};
}

TEST(Emulated, TheRtx4060sLimitsGiveTheSameBytes) {
  const RandomJob job =
      plain_job({.rows = 5000, .columns = 60, .classes = 3}, {.n_estimators = 1, .max_depth = 4});
  const auto card = std::make_shared<EmulatedCard>(0, kRtx4060, 1 << 30);
  EXPECT_TRUE(outcome_of(job, 1, emulated_backend(card).get()) == outcome_of(job, 1));
}

TEST(Emulated, ARoundIsOneWaitAndOneLaunchForEachPhaseOfEachLevel) {
  const Rows rows = make_rows({.rows = 500, .classes = 5});
  const auto card = std::make_shared<EmulatedCard>(0, kSmallCard, 64 << 20);
  const auto backend = emulated_backend(card);
  std::vector<std::size_t> waits;
  const auto count_waits = [&](const Progress&) { return waits.push_back(card->waits), true; };
  train(rows, {.n_estimators = 3},
        {.validation = {rows}, .on_progress = count_waits, .backend = backend.get()});
  EXPECT_EQ(waits[2] - waits[0], 2);
  for (const char* phase : {"histograms", "scan", "decide"}) EXPECT_EQ(card->launches[phase], 3 * 6) << phase;
  for (const char* phase : {"partition", "plan"}) EXPECT_EQ(card->launches[phase], 3 * 5) << phase;
}

TEST(Emulated, LessMemoryMeansSmallerBatchesAndAtLastAnErrorWithTheBytes) {
  for (const Learner learner : {Learner::boost, Learner::forest}) {
    const RandomJob job = plain_job({.rows = 800, .columns = 9, .classes = 5},
                                    {.learner = learner, .n_estimators = 3, .max_depth = 6});
    const std::string expected = outcome_of(job, 1);
    std::set<std::size_t> sizes;
    std::string error;
    for (std::size_t memory = 4 << 20; error.empty(); memory /= 2) {
      const auto card = std::make_shared<EmulatedCard>(0, kSmallCard, memory);
      try {
        EXPECT_TRUE(outcome_of(job, 1, emulated_backend(card).get()) == expected) << memory;
        sizes.insert(card->most_allocated);
      } catch (const Error& failure) {
        error = failure.what();
        EXPECT_THAT(error, ::testing::ContainsRegex("[0-9]+ bytes are needed and " + std::to_string(memory) +
                                                    " are free"));
      }
      EXPECT_EQ(card->allocated, 0);
    }
    EXPECT_GT(sizes.size(), 1);
  }
}

/// The job of a binary problem with 256 bins to a feature. Its rows do not exist.
BoostingJob imagined_job(std::size_t rows, std::uint32_t features) {
  static const float label = 0;
  BoostingJob job = {};
  job.share.all = rows;
  job.data = {{Elements(), rows, features}, {&label, rows}};
  job.cuts = Cuts(features, {std::vector<float>(255)});
  job.loss = {.loss = Loss::logistic, .base_scores = {0}};
  job.growth.min_samples_leaf = 1;
  job.growth.max_depth = 6;
  job.growth.max_leaves = kUnlimited;
  job.growth.features = {features, features, features, features};
  return job;
}

TEST(MemoryPlan, IsWhatTrainingAllocates) {
  const auto card = std::make_shared<EmulatedCard>(0, kRtx4060, std::size_t{8} << 30);
  const std::size_t planned =
      cuda::BoostingPlan(imagined_job(3000, 60), kRtx4060, cuda::usable_bytes(*open_emulated(card))).bytes();
  const auto backend = emulated_backend(card);
  train(make_rows({.rows = 3000, .columns = 60, .classes = 2}), {.n_estimators = 1},
        {.backend = backend.get()});
  EXPECT_EQ(card->most_allocated, planned);
}

TEST(MemoryPlan, FitsFiftyMillionRowsInAnRtx4060WithoutShrinkingItsSteps) {
  constexpr std::size_t kFreeBesideADesktop = 7'000'000'000;
  const BoostingJob job = imagined_job(50'000'000, 60);
  cuda::BoostingPlan plan(job, kRtx4060, kFreeBesideADesktop);
  EXPECT_LT(plan.bytes(), 5'400'000'000);
  EXPECT_EQ(plan.most_steps(), 6);
}

bool still_matches(const RandomJob& job, const std::string& expected,
                   const std::shared_ptr<EmulatedCard>& card) try {
  return outcome_of(job, 1, emulated_backend(card).get()) == expected;
} catch (const std::exception&) {
  return false;
}

TEST(Emulated, RemovingAnyOneBarrierIsNoticed) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "broken kernels compute with poison, which the sanitizers would stop";
#endif
  const std::vector<RandomJob> jobs = {
      plain_job({.rows = 2500, .columns = 12, .classes = 3},
                {.n_estimators = 2, .max_depth = 8, .max_bin = 250}),
      plain_job({.rows = 1500, .columns = 3, .classes = 3}, {.learner = Learner::forest, .n_estimators = 2}),
      plain_job({.rows = 700, .columns = 3}, {.learner = Learner::forest, .n_estimators = 2}),
      with_categories(plain_job({.rows = 1500, .columns = 3, .distinct = 40},
                                {.learner = Learner::forest, .n_estimators = 1}),
                      40)};
  std::vector<std::string> expected;
  const auto whole = std::make_shared<EmulatedCard>(0, kSmallCard, 256 << 20);
  for (const RandomJob& job : jobs)
    ASSERT_TRUE(still_matches(job, expected.emplace_back(outcome_of(job, 1)), whole));
  ASSERT_GE(whole->runner.barriers_seen.size(), 10);

  for (const Barrier& barrier : whole->runner.barriers_seen) {
    bool noticed = false;
    for (unsigned trial = 0; trial < 4 * jobs.size() && !noticed; ++trial) {
      const auto card = std::make_shared<EmulatedCard>(trial, kSmallCard, whole->memory);
      card->runner.removed_barrier = barrier;
      noticed = !still_matches(jobs[trial % jobs.size()], expected[trial % jobs.size()], card);
    }
    EXPECT_TRUE(noticed) << barrier.first << ":" << barrier.second;
  }
}

}  // namespace
}  // namespace tussock::testing
