#include "window/aligned.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "fail.h"

namespace tussock {
namespace {

/// A slow channel has few samples to measure its rate by, and no vibration to lose.
constexpr double kSimilarSlowRate = 1.35;
/// Bounds the length of the low-pass filter.
constexpr double kLargestRateRatio = 100;
/// A channel whose latest sample is older than this many of its periods has stopped.
constexpr double kStale = 1.5;

Track samples_of(const Recording& recording, const std::string& name) {
  const std::string wanted = folded_name(name);
  std::optional<Track> track;
  for (const Stream& stream : recording.streams) {
    for (const Channel& channel : stream.channels) {
      if (folded_name(channel.name) != wanted) continue;
      if (track) {
        fail_data("{}: recording {} has a second channel \"{}\"; rename it, or leave it out with --drop",
                  stream.name, recording.name, name);
      }
      if (channel.values.size() != stream.stamps.size()) {
        fail_data("{}: channel \"{}\" must have one value for each stamp", stream.name, name);
      }
      track = usable_samples(stream, channel, first_stamp(recording));
    }
  }
  if (!track) {
    fail_data("recording {} has no channel \"{}\"; add it, or train on those that all have with --channels",
              recording.name, name);
  }
  return std::move(*track);
}

void resample_channels(const Recording& recording, const WindowLayout& layout, AlignedRecording& aligned) {
  std::vector<Track> tracks;
  tracks.reserve(layout.channels.size());
  for (const ChannelLayout& channel : layout.channels) tracks.push_back(samples_of(recording, channel.name));
  // A scrap yields no window, and its few samples say little about its rate.
  const auto is_scrap = [&](const Track& track) {
    return track.times.size() < 2 || track.times.back() - track.times.front() < layout.window / 4;
  };
  if (std::ranges::any_of(tracks, is_scrap)) return;

  for (std::size_t channel = 0; channel < tracks.size(); ++channel) {
    const auto& [name, rate] = layout.channels[channel];
    const bool slow = layout.is_slow(channel);
    const double own_rate = measure_rate(tracks[channel]);
    if (own_rate * (slow ? kSimilarSlowRate : kSimilarRate) < rate || own_rate > kLargestRateRatio * rate) {
      fail_data(
          "recording {} has channel \"{}\" at {:.4g} Hz, which cannot stand in for {:.4g} Hz; train with "
          "--rate {:.4g} to use such recordings, or check --time-unit",
          recording.name, name, own_rate, rate, own_rate);
    }
    aligned.changed_rate |= std::abs(own_rate / rate - 1) > kOnTime;
    aligned.tracks.push_back(
        resample(tracks[channel], own_rate, rate, slow ? Fill::hold : Fill::interpolate));
  }
}

/// Where the track's last `count` samples up to the time `end` start, unless they are stale or span a gap.
std::optional<std::size_t> start_of_latest(const Track& track, std::size_t count, double end, double rate) {
  const std::size_t past = std::ranges::upper_bound(track.times, end) - track.times.begin();
  if (past < count || (end - track.times[past - 1]) * rate > kStale) return std::nullopt;
  const std::size_t start = past - count;
  if (*std::ranges::upper_bound(track.run_bounds, start) < past) return std::nullopt;
  return start;
}

void place_windows(const WindowLayout& layout, double block, AlignedRecording& aligned) {
  std::vector<std::size_t> counts(layout.channels.size());
  for (std::size_t channel = 0; channel < counts.size(); ++channel) counts[channel] = layout.samples(channel);
  const Track& lead = aligned.tracks[layout.lead()];
  const std::size_t length = counts[layout.lead()];
  const std::size_t hop = layout.hop_samples();
  const double tolerance = kOnTime / layout.channels[layout.lead()].rate;
  const auto block_of = [&](double time) {
    return block > 0 ? static_cast<std::size_t>((time - lead.times.front() + tolerance) / block) : 0;
  };
  const auto add_window = [&](double end) {
    for (std::size_t channel = 0; channel < counts.size(); ++channel) {
      const auto start = start_of_latest(aligned.tracks[channel], counts[channel], end + tolerance,
                                         layout.channels[channel].rate);
      if (!start) return aligned.starts.resize(aligned.places.size() * counts.size());
      aligned.starts.push_back(*start);
    }
    aligned.places.push_back({.block = block_of(end), .time = end});
  };

  // Windows start afresh in each piece: the part of a run that lies in one block.
  for (std::size_t begin = 0, end = 0; begin < lead.times.size(); begin = end) {
    const std::size_t run_end = *std::ranges::upper_bound(lead.run_bounds, begin);
    const auto run = std::span(lead.times).subspan(begin, run_end - begin);
    end = begin + (std::ranges::upper_bound(run, block_of(run.front()), {}, block_of) - run.begin());
    for (std::size_t past = begin + length; past <= end; past += hop) add_window(lead.times[past - 1]);
  }
}

}  // namespace

AlignedRecording align(const Recording& recording, const WindowLayout& layout, double block) {
  AlignedRecording aligned;
  resample_channels(recording, layout, aligned);
  if (!aligned.tracks.empty()) place_windows(layout, block, aligned);
  return aligned;
}

}  // namespace tussock
