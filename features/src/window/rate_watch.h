#pragma once

#include <cstdint>
#include <utility>

#include "window/track.h"

namespace tussock {

/// Tells whether a live channel arrives at its declared rate. At another, resampling would alias or invent
/// the vibration, and the model would answer with confidence all the same.
class RateWatch {
 public:
  RateWatch(const WindowLayout& layout, std::size_t channel, double rate)
      : period_(kSecond / rate),
        longest_(period_ * rate_tolerance(layout, channel)),
        shortest_(layout.is_slow(channel) ? 0 : period_ / kSimilarRate) {}

  void add(std::int64_t stamp) {
    const std::int64_t last = std::exchange(last_, stamp);
    if (last == INT64_MIN) return;
    const auto step = static_cast<double>(stamp - last);
    if (step > kShortGap * period_) {
      ++gaps_;
    } else {
      ++steps_;
      duration_ += step;
    }
    if (steps_ + gaps_ < kMemory) return;
    steps_ /= 2;
    gaps_ /= 2;
    duration_ /= 2;
  }

  bool fits() const {
    if (steps_ + gaps_ < kFewestSteps) return true;
    return gaps_ <= steps_ && duration_ <= longest_ * steps_ && duration_ >= shortest_ * steps_;
  }

  void restart() {
    last_ = INT64_MIN;
    steps_ = gaps_ = duration_ = 0;
  }

 private:
  static constexpr double kFewestSteps = 8;
  /// The counts are halved at this many steps, so that a change of rate shows within seconds.
  static constexpr double kMemory = 512;

  double period_;
  double longest_;
  double shortest_;
  std::int64_t last_ = INT64_MIN;
  double steps_ = 0;
  double gaps_ = 0;
  double duration_ = 0;
};

}  // namespace tussock
