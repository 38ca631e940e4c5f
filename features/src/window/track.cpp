#include "window/track.h"

#include <algorithm>

namespace tussock {

void Track::reserve(std::size_t count) {
  stamps.reserve(count);
  values.reserve(count);
  run_lengths.reserve(count);
}

void Track::drop_oldest(std::size_t count) {
  stamps.erase(stamps.begin(), stamps.begin() + count);
  values.erase(values.begin(), values.begin() + count);
  run_lengths.erase(run_lengths.begin(), run_lengths.begin() + count);
}

WindowRules::WindowRules(const WindowLayout& layout)
    : lead_(layout.lead()),
      hop_(layout.hop_samples()),
      tolerance_(std::llround(kOnTime * kSecond / layout.channels[lead_].rate)) {
  // A channel whose latest sample is older than this many of its periods has stopped.
  constexpr double kStale = 1.5;
  for (std::size_t channel = 0; channel < layout.channels.size(); ++channel) {
    channels_.push_back({layout.samples(channel), kStale * kSecond / layout.channels[channel].rate});
  }
}

std::span<const double> WindowRules::cut(std::size_t channel, const Track& track, std::int64_t end) const {
  const auto [samples, stale_after] = channels_[channel];
  const std::size_t past = std::ranges::upper_bound(track.stamps, reach(end)) - track.stamps.begin();
  if (past < samples || track.run_lengths[past - 1] < samples) return {};
  if (static_cast<double>(reach(end) - track.stamps[past - 1]) > stale_after) return {};
  return std::span(track.values).subspan(past - samples, samples);
}

double rate_tolerance(const WindowLayout& layout, std::size_t channel) {
  // A slow channel has few samples to measure its rate by, and no vibration to lose.
  constexpr double kSimilarSlowRate = 1.35;
  return layout.is_slow(channel) ? kSimilarSlowRate : kSimilarRate;
}

std::vector<std::int64_t> usable_stamps(const Stream& stream, const Channel& channel) {
  std::vector<std::int64_t> stamps;
  stamps.reserve(stream.stamps.size());
  for (std::size_t row = 0; row < std::min(stream.stamps.size(), channel.values.size()); ++row) {
    if (is_usable(channel.values[row]) && (stamps.empty() || stream.stamps[row] > stamps.back())) {
      stamps.push_back(stream.stamps[row]);
    }
  }
  return stamps;
}

double measure_rate(std::span<const std::int64_t> stamps) {
  if (stamps.size() < 2) return 0;
  const auto step_to = [&](std::size_t at) { return static_cast<double>(stamps[at] - stamps[at - 1]); };
  // The median only has to tell steps from gaps, so the middle of a long track is enough for it.
  constexpr std::size_t kMostSteps = 1024;
  std::vector<double> steps(std::min(stamps.size() - 1, kMostSteps));
  const std::size_t first = (stamps.size() - 1 - steps.size()) / 2;
  for (std::size_t at = 0; at < steps.size(); ++at) steps[at] = step_to(first + at + 1);
  const auto median = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, median);

  double count = 0;
  double duration = 0;
  for (std::size_t at = 1; at < stamps.size(); ++at) {
    const double step = step_to(at);
    if (step > kShortGap * *median || step < (2 - kShortGap) * *median) continue;
    ++count;
    duration += step;
  }
  return count * kSecond / duration;
}

}  // namespace tussock
