// Recordings made from functions of time.
#pragma once

#include <cmath>
#include <functional>
#include <string>

#include "core/random.h"
#include "tussock/recording.h"

namespace tussock::testing {

inline Stream sampled(const std::string& channel, double rate, double seconds,
                      const std::function<double(double)>& signal) {
  Stream stream{.name = channel, .channels = {{channel}}};
  for (int sample = 0; sample < std::lround(rate * seconds); ++sample) {
    stream.stamps.push_back(std::llround(sample * 1e9 / rate));
    stream.channels[0].values.push_back(signal(sample / rate));
  }
  return stream;
}

/// White noise with a fresh value each millisecond, which starts `delay` seconds into its sequence.
inline std::function<double(double)> noise(std::uint64_t key, double delay = 0) {
  return [=](double time) { return random_fraction(derive_key(key, 0), std::lround((time + delay) * 1000)); };
}

}  // namespace tussock::testing
