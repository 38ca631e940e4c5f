#include <gtest/gtest.h>

#include "cuda/emulator.h"
#include "support/random_jobs.h"
#include "support/threaded_processes.h"

namespace tussock::testing {
namespace {

class EmulatedProcesses : public ::testing::TestWithParam<unsigned> {};

TEST_P(EmulatedProcesses, GiveTheBytesOfOneCpuProcess) {
  for (unsigned seed = 8 * GetParam(); seed < 8 * (GetParam() + 1); ++seed) {
    const RandomJob job = (seed % 8 == 0 ? random_forest_job : random_boosting_job)(seed, 300);
    if (is_ranking(job.params.objective)) continue;
    const std::string alone = in_processes(1, [&](Collective&) { return outcome_of(job, 1); }).front();
    const auto on_own_card = [&](Collective& collective) {
      // The cards differ in their memory, and in the order in which their threads run.
      const int rank = collective.in_job().rank;
      const auto card = std::make_shared<EmulatedCard>(seed + 100 * rank, kSmallCard, (8 + 24 * rank) << 20);
      return outcome_of(job, 1, emulated_backend(card).get(), &collective);
    };
    for (const std::string& outcome : in_processes(2, on_own_card))
      EXPECT_TRUE(outcome == alone) << "seed " << seed << ": " << outcome.substr(0, 80);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, EmulatedProcesses, ::testing::Range(0U, 4U));

}  // namespace
}  // namespace tussock::testing
