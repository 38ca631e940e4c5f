// Features of the wheels' speeds and the motors' currents.
#pragma once

#include <optional>
#include <vector>

#include "recipes/feature_sink.h"
#include "recipes/moments.h"
#include "tussock/extractor.h"

namespace tussock {

/// Means over a window, where the channels that tell them are named.
struct Motion {
  std::optional<double> speed = {};
  std::optional<double> turning = {};  ///< The fastest wheel's signed speed less the slowest's.

  // The offsets keep a vehicle at rest, or going straight, from dividing by zero.
  double per_speed(double value) const { return value / (speed.value_or(0) + 0.05); }
  double per_turning(double value, double offset) const { return value / (turning.value_or(0) + offset); }
};

class Drivetrain {
 public:
  explicit Drivetrain(const WindowLayout& layout);

  Motion add_features(WindowSamples window, FeatureSink& sink);

 private:
  /// Means over the window. The level at one time is the mean magnitude of the channels.
  struct Summary {
    Moments level = {};
    double level_step = 0;
    double spread = 0;
    double net = 0;
  };

  Summary summarise(WindowSamples window, std::span<const std::size_t> channels);

  std::vector<std::size_t> speeds_;
  std::vector<std::size_t> currents_;
  std::vector<double> levels_;
};

}  // namespace tussock
