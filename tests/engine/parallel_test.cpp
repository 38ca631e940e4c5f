#include "parallel/parallel.h"

#include <gmock/gmock.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace tussock {
namespace {

TEST(Team, LoopsOfAnyWidthVisitEachItemOnceAndNeverShareAWorker) {
  for (const int team : {1, 2, 5}) {
    with_team(team, [&] {
      for (const int threads : {2, 3, 9}) {
        std::vector<int> visits(1000);
        std::vector<std::atomic<int>> inside(threads);
        parallel_blocks(visits.size(), 10, threads, [&](std::size_t begin, std::size_t end, int worker) {
          EXPECT_EQ(++inside.at(worker), 1);
          parallel_for(end - begin, 2, [&](std::size_t at, int) { ++visits[begin + at]; });
          --inside.at(worker);
        });
        EXPECT_THAT(visits, ::testing::Each(1)) << team << " and " << threads;
      }
    });
  }
}

TEST(Team, KeepsTheCallersThreadAndPassesOnTheFirstFailure) {
  const std::thread::id caller = std::this_thread::get_id();
  const auto fail_late = [&] {
    with_team(3, [&] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      parallel_for(100, 3, [](std::size_t item, int) {
        if (item >= 40) throw std::runtime_error(std::to_string(item));
      });
    });
  };
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(fail_late, ::testing::ThrowsMessage<std::runtime_error>("40"));
}

}  // namespace
}  // namespace tussock
