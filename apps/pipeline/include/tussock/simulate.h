// Simulated drives of a small wheeled robot, so that the demo and the tests need no data. They show that the
// pipeline works, and say nothing about accuracy on real ground.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tussock/recording.h"

namespace tussock {

/// Drives on four grounds at several speeds, with more on some grounds than on others. Each has the streams
/// `imu` (ax, az and wy at 100 Hz) and `wheels` (speed and current at 10 Hz).
std::vector<Recording> simulate_recordings(std::uint64_t seed);

struct SimulatedDrive {
  Recording recording;
  std::vector<std::string> grounds = {};  ///< In the order they are crossed.
  double seconds_each = 0;
};

/// One drive across every ground, which shares no random draw with simulate_recordings().
SimulatedDrive simulate_unseen_drive(std::uint64_t seed);

}  // namespace tussock
