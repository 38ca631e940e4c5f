#include "recipes/drivetrain.h"

#include <algorithm>
#include <cmath>

namespace tussock {

Drivetrain::Drivetrain(const WindowLayout& layout)
    : speeds_(layout.channels_with(Role::speed)),
      currents_(layout.channels_with(Role::current)),
      levels_(layout.samples(layout.lead())) {}

Drivetrain::Summary Drivetrain::summarise(WindowSamples window, std::span<const std::size_t> channels) {
  // Channels at slightly different rates are paired from the window's end.
  std::size_t count = levels_.size();
  for (const std::size_t channel : channels) count = std::min(count, window[channel].size());
  const auto wheels = static_cast<double>(channels.size());
  Summary summary;
  for (std::size_t at = 0; at < count; ++at) {
    double magnitudes = 0;
    double sum = 0;
    double lowest = INFINITY;
    double highest = -lowest;
    for (const std::size_t channel : channels) {
      const double value = window[channel].last(count)[at];
      magnitudes += std::abs(value);
      sum += value;
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
    levels_[at] = magnitudes / wheels;
    summary.net += std::abs(sum);
    summary.spread += highest - lowest;
    if (at > 0) summary.level_step += std::abs(levels_[at] - levels_[at - 1]);
  }
  const auto samples = static_cast<double>(count);
  return {describe(std::span(levels_).first(count)), summary.level_step / std::max(samples - 1, 1.0),
          summary.spread / samples, summary.net / wheels / samples};
}

Motion Drivetrain::add_features(WindowSamples window, FeatureSink& sink) {
  Motion motion;
  if (!speeds_.empty()) {
    const auto [speed, step, turning, net] = summarise(window, speeds_);
    motion.speed = speed.mean;
    sink.add(speed.mean, "speed.mean");
    sink.add(speed.deviation, "speed.std");
    sink.add(step, "speed.step");
    if (speeds_.size() > 1) {
      motion.turning = turning;
      sink.add(turning, "speed.turning");
      sink.add(net, "speed.forward");
      sink.add(turning / (2 * speed.mean + 0.01), "speed.curvature");
    }
  }
  if (!currents_.empty()) {
    const auto [current, step, imbalance, net] = summarise(window, currents_);
    sink.add(current.mean, "current.mean");
    sink.add(current.deviation, "current.std");
    sink.add(current.minimum, "current.min");
    sink.add(current.maximum, "current.max");
    sink.add(step, "current.step");
    sink.add(current.deviation / (current.mean + 0.1), "current.variation");
    if (currents_.size() > 1) sink.add(imbalance, "current.imbalance");
    if (motion.speed) sink.add(motion.per_speed(current.mean), "current.per_speed");
    if (motion.turning) sink.add(motion.per_turning(current.mean, 0.05), "current.per_turning");
  }
  return motion;
}

}  // namespace tussock
