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

// CuPy and Numba give an empty array the address 0.
TEST(Emulated, AProcessWithNoRowsNeedsNoAddressOnItsCard) {
  const Rows rows = make_rows({.rows = 200, .classes = 2});
  const Params params{.n_estimators = 2};
  const auto on_own_card = [&](Collective& collective) {
    const auto card = std::make_shared<EmulatedCard>();
    const auto backend = emulated_backend(card);
    const std::size_t bytes = rows.features.values.size() * sizeof(float);
    const auto memory = open_emulated(card)->allocate(bytes);
    open_emulated(card)->copy_in(memory.get(), rows.features.values.data(), bytes);
    Dataset data{{Elements(), 0, rows.features.columns}, {}};
    if (collective.in_job().rank == 0) {
      data = {{reinterpret_cast<const float*>(memory.get()), rows.features.rows, rows.features.columns},
              rows.labels};
    }
    data.features.data.on_device = true;
    return train(data, params, {.validation = {data}, .backend = backend.get(), .collective = &collective})
        .serialize(ModelFormat::binary);
  };
  const std::string alone = in_processes(1, on_own_card).front();
  for (const std::string& outcome : in_processes(2, on_own_card))
    EXPECT_TRUE(outcome == alone) << outcome.substr(0, 80);
}

}  // namespace
}  // namespace tussock::testing
