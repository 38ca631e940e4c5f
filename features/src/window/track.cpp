#include "window/track.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tussock {
namespace {

/// Steps between samples, in periods, from which they count as a gap.
constexpr double kShortGap = 1.5001;
constexpr double kLongGap = 5.5;

/// Each output is due one period after the last. The grid follows the samples that are on time, so a clock
/// that is slightly fast or rounded costs no interpolation, which would dull the vibration.
Track onto_grid(const Track& track, double own_rate, double rate, Fill fill) {
  const double period = 1 / rate;
  const double tolerance = kOnTime / std::max(rate, own_rate);
  Track even{.repairs = track.repairs};
  const auto expected =
      static_cast<std::size_t>(static_cast<double>(track.times.size()) * rate / own_rate) + 2;
  even.times.reserve(expected);
  even.values.reserve(expected);
  double due = 0;
  const auto emit = [&](double time, double value) {
    even.times.push_back(time);
    even.values.push_back(value);
    due = time + period;
  };
  for (std::size_t at = 0; at < track.times.size(); ++at) {
    const double time = track.times[at];
    const double step = at == 0 ? 0 : time - track.times[at - 1];
    if (at == 0 || step * own_rate > kLongGap) {
      even.repairs.long_gaps += at > 0;
      even.run_bounds.push_back(even.times.size());
      emit(time, track.values[at]);
      continue;
    }
    if (step * own_rate > kShortGap) {
      ++even.repairs.short_gaps;
    } else if (std::abs(step * own_rate - 1) > kOnTime) {
      ++even.repairs.jittered;
    }
    const double before = track.values[at - 1];
    while (due < time - tolerance) {
      const double fraction = fill == Fill::hold ? 0 : (due - track.times[at - 1]) / step;
      emit(due, before + fraction * (track.values[at] - before));
    }
    if (due <= time + tolerance) emit(time, track.values[at]);
  }
  even.run_bounds.push_back(even.times.size());
  return even;
}

/// One side of a Hann-windowed sinc that passes what is below half the lower rate. Both sides sum to 1.
std::vector<double> low_pass_taps(double rate_ratio) {
  constexpr double kLobes = 8;
  std::vector<double> taps(static_cast<std::size_t>(kLobes * rate_ratio) + 1, 1.0);
  double sum = 1;
  for (std::size_t distance = 1; distance < taps.size(); ++distance) {
    const double angle = std::numbers::pi * static_cast<double>(distance) / rate_ratio;
    taps[distance] = std::sin(angle) / angle * (1 + std::cos(angle / kLobes)) / 2;
    sum += 2 * taps[distance];
  }
  for (double& tap : taps) tap /= sum;
  return taps;
}

/// Filters differences from the centre sample, so that a flat channel stays exactly flat.
Track low_pass(Track even, double rate_ratio) {
  const std::vector<double> taps = low_pass_taps(rate_ratio);
  const std::vector<double> input = even.values;
  for (std::size_t run = 0; run + 1 < even.run_bounds.size(); ++run) {
    const std::size_t begin = even.run_bounds[run];
    const std::size_t end = even.run_bounds[run + 1];
    for (std::size_t at = begin; at < end; ++at) {
      double change = 0;
      for (std::size_t distance = 1; distance < taps.size(); ++distance) {
        const double earlier = input[at - std::min(distance, at - begin)];
        const double later = input[std::min(at + distance, end - 1)];
        change += taps[distance] * ((earlier - input[at]) + (later - input[at]));
      }
      even.values[at] += change;
    }
  }
  return even;
}

}  // namespace

std::int64_t first_stamp(const Recording& recording) {
  std::int64_t first = INT64_MAX;
  for (const Stream& stream : recording.streams) {
    if (!stream.stamps.empty()) first = std::min(first, stream.stamps.front());
  }
  return first;
}

Track usable_samples(const Stream& stream, const Channel& channel, std::int64_t origin) {
  Track track;
  track.times.reserve(stream.stamps.size());
  track.values.reserve(stream.stamps.size());
  for (std::size_t row = 0; row < stream.stamps.size(); ++row) {
    const double time = static_cast<double>(stream.stamps[row] - origin) / 1e9;
    if (std::isnan(channel.values[row])) {
      ++track.repairs.missing;
    } else if (!track.times.empty() && time <= track.times.back()) {
      ++track.repairs.out_of_order;
    } else {
      track.times.push_back(time);
      track.values.push_back(channel.values[row]);
    }
  }
  // A column that is mostly empty is a slower sensor logged in the same file, not a faulty one.
  if (track.repairs.missing >= track.times.size()) track.repairs.missing = 0;
  return track;
}

double measure_rate(const Track& track) {
  const std::vector<double>& times = track.times;
  if (times.size() < 2) return 0;
  // The median only has to tell steps from gaps, so the middle of a long track is enough for it.
  constexpr std::size_t kMostSteps = 1024;
  std::vector<double> steps(std::min(times.size() - 1, kMostSteps));
  const std::size_t first = (times.size() - 1 - steps.size()) / 2;
  for (std::size_t at = 0; at < steps.size(); ++at) steps[at] = times[first + at + 1] - times[first + at];
  const auto median = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, median);

  double count = 0;
  double duration = 0;
  for (std::size_t at = 1; at < times.size(); ++at) {
    const double step = times[at] - times[at - 1];
    if (step > kShortGap * *median || step < (2 - kShortGap) * *median) continue;
    ++count;
    duration += step;
  }
  return count / duration;
}

Track resample(const Track& track, double own_rate, double rate, Fill fill) {
  if (fill == Fill::hold || own_rate <= kSimilarRate * rate) return onto_grid(track, own_rate, rate, fill);
  const Track filtered = low_pass(onto_grid(track, own_rate, own_rate, fill), own_rate / rate);
  Track even = onto_grid(filtered, own_rate, rate, fill);
  even.repairs = filtered.repairs;
  return even;
}

}  // namespace tussock
