#include <gmock/gmock.h>

#include "support/files.h"
#include "support/random_jobs.h"
#include "support/threaded_processes.h"

namespace tussock::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

void expect_same_bytes(const RandomJob& job, int size) {
  const std::string alone = in_processes(1, [&](Collective&) { return outcome_of(job, 1); }).front();
  const std::vector<std::string> outcomes = in_processes(size, [&](Collective& collective) {
    return outcome_of(job, 1 + collective.in_job().rank % 2, nullptr, &collective);
  });
  for (const std::string& outcome : outcomes) {
    if (is_ranking(job.params.objective)) {
      EXPECT_THAT(outcome, HasSubstr("a ranking objective cannot be divided"));
    } else {
      EXPECT_TRUE(outcome == alone) << "seed " << job.params.seed << ": " << outcome.substr(0, 80);
    }
  }
}

TEST(Processes, BoostingGivesTheSameBytesHoweverRowsAreDivided) {
  for (unsigned seed = 0; seed < 120; ++seed) expect_same_bytes(random_boosting_job(seed, 600), 2 + seed % 3);
}

TEST(Processes, ForestsGiveTheSameBytesHoweverRowsAreDivided) {
  for (unsigned seed = 0; seed < 40; ++seed) expect_same_bytes(random_forest_job(seed, 600), 2 + seed % 3);
}

TEST(Processes, SampledCutsAndAreasUnderCurvesDependOnGlobalRowNumbers) {
  for (const bool sparse : {false, true}) {
    RandomJob job{make_rows({.rows = 140'000, .columns = 3, .classes = 2, .missing = 0.1, .weighted = true}),
                  make_rows({.rows = 500, .columns = 3, .classes = 2, .seed = 5}),
                  {.n_estimators = 2, .subsample = 0.5, .eval_metric = Metric::auc, .seed = 3},
                  2,
                  {},
                  sparse};
    for (std::size_t row = 0; row < job.rows.features.rows; ++row) {
      job.rows.features(row, 1) = row % 20'000 == 7 ? static_cast<float>(row) : 0;
    }
    std::fill_n(job.rows.weights.begin(), 3000, 0);
    expect_same_bytes(job, 3);
  }
}

Dataset rows_between(const Rows& rows, std::size_t begin, std::size_t end) {
  return {MatrixView(rows.features).slice(begin, end - begin),
          std::span(rows.labels).subspan(begin, end - begin)};
}

Dataset even_part(const Rows& rows, Place place) {
  const std::size_t count = rows.features.rows;
  return rows_between(rows, count * place.rank / place.size, count * (place.rank + 1) / place.size);
}

TEST(Processes, AClassThatOneProcessHoldsIsKnownToAll) {
  Rows rows = make_rows({.rows = 300, .columns = 4, .classes = 2});
  rows.labels.back() = 7;
  EXPECT_THAT(in_processes(3,
                           [&](Collective& collective) {
                             return train(even_part(rows, collective.in_job()), {.n_estimators = 3},
                                          {.collective = &collective})
                                 .serialize(ModelFormat::json);
                           }),
              Each(train(rows, {.n_estimators = 3}).serialize(ModelFormat::json)));
}

TEST(Processes, AllThrowTheErrorOfTheFirstBadRow) {
  Rows rows = make_rows({.rows = 300, .columns = 4, .classes = 2});
  rows.labels[150] = rows.labels[250] = NAN;
  EXPECT_THAT(in_processes(3,
                           [&](Collective& collective) {
                             return train(even_part(rows, collective.in_job()), {},
                                          {.collective = &collective})
                                 .serialize(ModelFormat::json);
                           }),
              Each("the training set, row 151: the label is missing or infinite"));
}

TEST(Processes, ACheckpointResumesOnAnotherNumberOfThem) {
  const Rows rows = make_rows({.rows = 300, .columns = 4, .classes = 3});
  for (const Learner learner : {Learner::boost, Learner::forest}) {
    const ScratchFolder folder;
    const Params params{.learner = learner, .n_estimators = 30, .threads = 1};
    const auto run = [&](int size, int last_round, int least_first_round) {
      return in_processes(size, [&](Collective& collective) {
        const auto goes_on = [&](const Progress& progress) {
          EXPECT_GE(progress.done, least_first_round);
          return collective.in_job().rank == 0 || progress.done < last_round;
        };
        return train(even_part(rows, collective.in_job()), params,
                     {.on_progress = goes_on,
                      .checkpoint = folder.path() / "checkpoint",
                      .checkpoint_seconds = 0,
                      .collective = &collective})
            .serialize(ModelFormat::json);
      });
    };
    EXPECT_THAT(run(2, 15, 0), Each("training was cancelled"));
    EXPECT_THAT(run(3, 100, 12), Each(train(rows, params).serialize(ModelFormat::json)));
  }
}

}  // namespace
}  // namespace tussock::testing
