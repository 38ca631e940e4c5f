// The features of one window. Training and live classification run this same code.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tussock {

/// What the user says that a channel measures. There may be a speed and a current for each wheel.
enum class Role { none, vertical, speed, current };

struct ChannelLayout {
  std::string name;
  double rate = 0;  ///< Hz.
  Role role = Role::none;
};

/// What a window holds. Its length and hop are counted on the fastest channel.
struct WindowLayout {
  std::vector<ChannelLayout> channels = {};
  double window = 0;  ///< Seconds.
  double hop = 0;     ///< Seconds.

  /// The position of the first of the fastest channels.
  std::size_t lead() const;
  /// A slow channel has under half the lead's rate, and is held between its samples, never interpolated.
  bool is_slow(std::size_t channel) const;
  /// The positions of the channels that have this role.
  std::vector<std::size_t> channels_with(Role role) const;
  /// How many of the channel's samples a window holds.
  std::size_t samples(std::size_t channel) const;
  /// How many of the lead's samples lie between the starts of two windows.
  std::size_t hop_samples() const;
};

/// Throws a usage Error unless there are channels, and the rates, window and hop are within the limits.
void check_layout(const WindowLayout& layout);

/// For each channel of the layout, its finite, evenly spaced samples, oldest first.
using WindowSamples = std::span<const std::span<const double>>;

/// The mean magnitude of the speed channels; NaN if there are none.
float mean_speed(const WindowLayout& layout, WindowSamples window);

/// One recipe's features for one layout. It may own scratch space, so each thread needs its own.
class FeatureExtractor {
 public:
  virtual ~FeatureExtractor() = default;

  virtual std::vector<std::string> names() const = 0;
  /// Fills one value for each of names(). Never allocates, and depends only on the samples' values.
  virtual void compute(WindowSamples window, std::span<float> features) = 0;
};

using ExtractorFactory = std::unique_ptr<FeatureExtractor> (*)(const WindowLayout& layout);

/// For each channel: mean, standard deviation, maximum, minimum, skewness and excess kurtosis, as population
/// moments. The deviation, skewness and kurtosis of a flat channel are exactly 0.
std::unique_ptr<FeatureExtractor> make_statistics_extractor(const WindowLayout& layout);

/// How many of the adaptive features, from the first, are of the time domain.
inline constexpr std::size_t kTimeFeatures = 11;

/// The channel with Role::vertical; or else the only fast one, or the only one named like `az`. Otherwise
/// throws a usage Error.
std::size_t vertical_channel(const WindowLayout& layout);

/// Of vertical_channel(), less its mean: 11 time features, 256 spectral densities, and 106 wavelet
/// coefficients (fewer under 100 samples). docs/terrain.md defines them.
std::unique_ptr<FeatureExtractor> make_adaptive_extractor(const WindowLayout& layout);

/// The vibration of the fast channels, the motion and effort of the speed and current channels, and the
/// moments of any others. docs/terrain.md defines them.
std::unique_ptr<FeatureExtractor> make_terrain_extractor(const WindowLayout& layout);

}  // namespace tussock
