#include <algorithm>
#include <cmath>
#include <map>

#include "fail.h"
#include "tussock/windows.h"
#include "window/track.h"

namespace tussock {
namespace {

constexpr double kLowestRate = 1e-6;
constexpr double kHighestRate = 1e6;
constexpr double kMostWindowSamples = 1e7;

/// Rounded to seven digits, so that 99.99999999 Hz is stored and shown as 100.
double median_rate(std::vector<double>& rates) {
  const auto median = rates.begin() + (std::ssize(rates) - 1) / 2;
  std::ranges::nth_element(rates, median);
  return parse_number(fmt::format("{:.7g}", *median)).value_or(0);
}

}  // namespace

std::size_t WindowLayout::lead() const {
  return std::ranges::max_element(channels, {}, &ChannelLayout::rate) - channels.begin();
}

bool WindowLayout::is_slow(std::size_t channel) const {
  return 2 * channels[channel].rate < channels[lead()].rate;
}

std::vector<std::size_t> WindowLayout::channels_with(Role role) const {
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < channels.size(); ++at) {
    if (channels[at].role == role) positions.push_back(at);
  }
  return positions;
}

std::size_t WindowLayout::samples(std::size_t channel) const {
  // A slow channel rounds down, so that it does not reach back before the window's start.
  const double rounding = is_slow(channel) ? kOnTime : 0.5;
  return static_cast<std::size_t>(std::max(1.0, window * channels[channel].rate + rounding));
}

std::size_t WindowLayout::hop_samples() const {
  return static_cast<std::size_t>(std::max(1.0, std::round(hop * channels[lead()].rate)));
}

float mean_speed(const WindowLayout& layout, WindowSamples window) {
  double sum = 0;
  double count = 0;
  for (std::size_t at = 0; at < window.size(); ++at) {
    if (layout.channels[at].role != Role::speed) continue;
    for (const double speed : window[at]) sum += std::abs(speed);
    count += static_cast<double>(window[at].size());
  }
  return count > 0 ? static_cast<float>(sum / count) : NAN;
}

void check_layout(const WindowLayout& layout) {
  if (layout.channels.empty()) fail_usage("a window needs at least one channel");
  for (const ChannelLayout& channel : layout.channels) {
    if (!(channel.rate >= kLowestRate && channel.rate <= kHighestRate)) {
      fail_usage("channel \"{}\" runs at {} Hz, outside the limits of {} to {}; see --rate and --time-unit",
                 channel.name, channel.rate, kLowestRate, kHighestRate);
    }
  }
  const double rate = layout.channels[layout.lead()].rate;
  const auto check_span = [&](const char* option, double seconds, double fewest) {
    const double samples = std::round(seconds * rate);
    if (!(samples >= fewest && samples <= kMostWindowSamples)) {
      fail_usage("{} {} s is {} samples at {} Hz, but must be from {} to {}", option, seconds, samples, rate,
                 fewest, kMostWindowSamples);
    }
  };
  check_span("--window", layout.window, 2);
  check_span("--hop", layout.hop, 1);
  double samples = 0;
  for (const ChannelLayout& channel : layout.channels) samples += layout.window * channel.rate;
  if (samples > kMostWindowSamples) {
    fail_usage("--window {} s is {:.0f} samples in all channels together, over the limit of {}",
               layout.window, samples, kMostWindowSamples);
  }
}

std::vector<ChannelLayout> survey_channels(std::span<const Recording> recordings, double rate) {
  WindowLayout layout;
  std::map<std::string, std::vector<double>> rates;
  for (const Recording& recording : recordings) {
    for (const Stream& stream : recording.streams) {
      for (const Channel& channel : stream.channels) {
        const auto [place, is_new] = rates.try_emplace(folded_name(channel.name));
        if (is_new) layout.channels.push_back({channel.name});
        const double own_rate = measure_rate(usable_stamps(stream, channel));
        if (own_rate > 0) place->second.push_back(own_rate);
      }
    }
  }
  for (ChannelLayout& channel : layout.channels) {
    std::vector<double>& found = rates[folded_name(channel.name)];
    if (found.empty()) {
      fail_data("no recording has two samples of channel \"{}\"; check --label, or leave it out with --drop",
                channel.name);
    }
    channel.rate = median_rate(found);
  }
  if (rate > 0 && !layout.channels.empty()) {
    const double fastest = layout.channels[layout.lead()].rate;
    for (ChannelLayout& channel : layout.channels) {
      if (channel.rate > rate || channel.rate * kSimilarRate >= fastest) channel.rate = rate;
    }
  }
  return layout.channels;
}

}  // namespace tussock
