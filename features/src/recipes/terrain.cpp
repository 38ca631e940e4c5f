// The `terrain` recipe. Nothing here depends on a channel's name: fast channels are vibration, those with a
// role describe the drivetrain, and the rest are summarised.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/elementary.h"
#include "recipes/drivetrain.h"
#include "recipes/vibration.h"

namespace tussock {
namespace {

/// The spectrum's bins are about 3 Hz wide at this rate.
constexpr double kCoarseRate = 100;
/// In deviations of the channel. Steps that vary less than this differ only by float32's rounding.
constexpr double kEvenSteps = 1e-6;
constexpr double kLeastDeviation = 1e-15;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// Fast channels that share a rate, and are analysed together.
class ChannelGroup {
 public:
  /// Each `block` samples are averaged into one first.
  ChannelGroup(const WindowLayout& layout, std::span<const std::size_t> channels, std::size_t block)
      : channels_(channels.begin(), channels.end()),
        block_(block),
        vibration_(channels.size(), layout.samples(channels[0]) / block),
        averages_(block > 1 ? vibration_.samples : 0) {
    for (const std::size_t channel : channels)
      names_.push_back(layout.channels[channel].name + (block > 1 ? "_coarse" : ""));
  }

  void add_features(WindowSamples window, const Motion& motion, FeatureSink& sink) {
    for (std::size_t at = 0; at < channels_.size(); ++at) {
      const std::span<const double> samples = averaged(window[channels_[at]]);
      moments_[at] = describe(samples);
      vibration_.load(at, samples, moments_[at]);
    }
    vibration_.analyse();
    for (std::size_t at = 0; at < channels_.size(); ++at) {
      const double deviation = std::sqrt(vibration_.step_covariance[at][at]);
      step_deviations_[at] = deviation > kEvenSteps ? deviation : 0;
      add_shape_in_time(at, motion, sink);
      add_spectrum(at, sink);
      for (std::size_t other = 0; other < at; ++other) {
        sink.add(vibration_.covariance[other][at], names_[other], names_[at], "correlation");
        sink.add(ratio(vibration_.step_covariance[other][at], step_deviations_[other] * step_deviations_[at]),
                 names_[other], names_[at], "step_correlation");
      }
    }
  }

 private:
  std::span<const double> averaged(std::span<const double> samples) {
    if (block_ == 1) return samples;
    const double* next = samples.last(averages_.size() * block_).data();
    for (double& average : averages_) {
      average = std::accumulate(next, next + block_, 0.0) / static_cast<double>(block_);
      next += block_;
    }
    return averages_;
  }

  void add_shape_in_time(std::size_t at, const Motion& motion, FeatureSink& sink) const {
    const std::string& name = names_[at];
    const Moments& moments = moments_[at];
    const double step = step_deviations_[at];
    const double bend = step > 0 ? std::sqrt(vibration_.bend_variance[at]) : 0;
    sink.add(moments.mean, name, "mean");
    sink.add(moments.deviation, name, "std");
    sink.add(moments.maximum - moments.minimum, name, "range");
    sink.add(moments.skewness, name, "skew");
    sink.add(moments.excess_kurtosis, name, "kurtosis");
    sink.add(step * moments.deviation, name, "step_std");
    sink.add(ratio(vibration_.step_fourth_power[at], step * step * step * step), name, "step_kurtosis");
    sink.add(vibration_.step_magnitude[at] * moments.deviation, name, "step_mean_abs");
    sink.add(bend * moments.deviation, name, "bend_std");
    sink.add(step, name, "mobility");
    sink.add(ratio(bend, step), name, "step_mobility");
    if (motion.speed) {
      sink.add(motion.per_speed(moments.deviation), name, "std_per_speed");
      sink.add(motion.per_speed(step * moments.deviation), name, "step_std_per_speed");
    }
    // For the yaw rate this measures how much the wheels slip in a turn.
    if (motion.turning) sink.add(motion.per_turning(std::abs(moments.mean), 0.01), name, "mean_per_turning");
  }

  /// A tree cannot subtract, so it gets the spectrum both with its level and without.
  void add_spectrum(std::size_t at, FeatureSink& sink) const {
    const double log_variance =
        2 * logarithm(static_cast<float>(std::max(moments_[at].deviation, kLeastDeviation)));
    const auto& bins = vibration_.log_power;
    double level = 0;
    for (std::size_t bin = 1; bin < bins.size(); ++bin) level += bins[bin][at];
    level /= Vibration::kBins - 1;
    for (std::size_t bin = 0; bin < bins.size(); ++bin)
      sink.add(bins[bin][at] + log_variance, names_[at], "power", bin);
    for (std::size_t bin = 0; bin < bins.size(); ++bin)
      sink.add(bins[bin][at] - level, names_[at], "shape", bin);
  }

  std::vector<std::size_t> channels_;
  std::vector<std::string> names_;
  std::size_t block_;
  Vibration vibration_;
  std::vector<double> averages_;
  std::array<Moments, Vibration::kMostChannels> moments_ = {};
  std::array<double, Vibration::kMostChannels> step_deviations_ = {};
};

class TerrainExtractor final : public FeatureExtractor {
 public:
  explicit TerrainExtractor(const WindowLayout& layout) : layout_(layout), drivetrain_(layout) {
    std::map<std::size_t, std::vector<std::size_t>, std::greater<>> by_length;
    for (std::size_t at = 0; at < layout.channels.size(); ++at) {
      if (layout.channels[at].role == Role::speed || layout.channels[at].role == Role::current) continue;
      const bool vibrates = !layout.is_slow(at) && layout.samples(at) >= Vibration::kFewestSamples;
      (vibrates ? by_length[layout.samples(at)] : summarised_).push_back(at);
    }
    for (const auto& [length, channels] : by_length) {
      for (std::size_t first = 0; first < channels.size(); first += Vibration::kMostChannels) {
        add_group(
            std::span(channels).subspan(first, std::min(channels.size() - first, Vibration::kMostChannels)));
      }
    }
  }

  std::vector<std::string> names() const override {
    const std::vector<double> zeros(layout_.samples(layout_.lead()));
    std::vector<std::span<const double>> window(layout_.channels.size());
    for (std::size_t at = 0; at < window.size(); ++at)
      window[at] = std::span(zeros).first(layout_.samples(at));
    std::vector<std::string> names;
    TerrainExtractor(layout_).add_features(window, FeatureSink(names));
    return names;
  }

  void compute(WindowSamples window, std::span<float> features) override {
    add_features(window, FeatureSink(features));
  }

 private:
  /// At a high rate the body's slow shaking would all fall in one bin, so it is analysed again more coarsely.
  void add_group(std::span<const std::size_t> channels) {
    groups_.emplace_back(layout_, channels, 1);
    const auto block = static_cast<std::size_t>(std::round(layout_.channels[channels[0]].rate / kCoarseRate));
    if (block > 1 && layout_.samples(channels[0]) / block >= Vibration::kSegment)
      groups_.emplace_back(layout_, channels, block);
  }

  void add_features(WindowSamples window, FeatureSink sink) {
    const Motion motion = drivetrain_.add_features(window, sink);
    for (ChannelGroup& group : groups_) group.add_features(window, motion, sink);
    for (const std::size_t channel : summarised_) {
      const auto values = describe(window[channel]).values();
      for (std::size_t at = 0; at < values.size(); ++at)
        sink.add(values[at], layout_.channels[channel].name, Moments::kNames[at]);
    }
  }

  WindowLayout layout_;
  Drivetrain drivetrain_;
  std::vector<ChannelGroup> groups_;
  std::vector<std::size_t> summarised_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> make_terrain_extractor(const WindowLayout& layout) {
  return std::make_unique<TerrainExtractor>(layout);
}

}  // namespace tussock
