#include <gmock/gmock.h>

#include "features/signals.h"

namespace tussock {
namespace {

using ::testing::ElementsAre;
using testing::noise;
using testing::sampled;

Recording recording_of(const std::function<double(double)>& signal, double seconds = 10) {
  return {.name = "drive", .streams = {sampled("az", 100, seconds, signal)}};
}

TEST(SharedSamples, AreFoundInsideAtTheEdgeAndThroughOthers) {
  const std::vector recordings = {recording_of(noise(1)), recording_of(noise(2)),
                                  recording_of(noise(1, 3.33), 2), recording_of(noise(1, 17)),
                                  recording_of(noise(1, 8.5))};
  EXPECT_THAT(find_shared_samples(recordings), ElementsAre(0, 1, 0, 0, 0));
}

TEST(SharedSamples, StandstillIsNotSharing) {
  const auto resting_then = [](std::uint64_t key) {
    return recording_of([=](double time) {
      const double flicker = std::lround(time * 100) % 2 == 0 ? 9.81 : 9.82;
      return time < 3 ? 9.81 : time < 6 ? flicker : noise(key)(time);
    });
  };
  EXPECT_THAT(find_shared_samples(std::vector{resting_then(1), resting_then(2)}), ElementsAre(0, 1));
}

TEST(SharedSamples, TheSameCommandsAreNotSharing) {
  std::vector recordings = {recording_of(noise(1)), recording_of(noise(2))};
  for (Recording& recording : recordings) {
    recording.streams[0].channels.push_back(sampled("throttle", 100, 10, noise(3)).channels[0]);
    recording.streams.push_back(sampled("steering", 20, 10, noise(4)));
  }
  EXPECT_THAT(find_shared_samples(recordings), ElementsAre(0, 1));
}

}  // namespace
}  // namespace tussock
