#include "window/aligned.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "window/resampler.h"

namespace tussock {
namespace {

struct Source {
  const Stream* stream = nullptr;
  const Channel* channel = nullptr;
  double rate = 0;
};

Source find_source(const Recording& recording, const std::string& name) {
  const std::string wanted = folded_name(name);
  Source source;
  for (const Stream& stream : recording.streams) {
    for (const Channel& channel : stream.channels) {
      if (folded_name(channel.name) != wanted) continue;
      if (source.stream != nullptr) {
        fail_data("{}: recording {} has a second channel \"{}\"; rename it, or leave it out with --drop",
                  stream.name, recording.name, name);
      }
      if (channel.values.size() != stream.stamps.size()) {
        fail_data("{}: channel \"{}\" must have one value for each stamp", stream.name, name);
      }
      source = {&stream, &channel};
    }
  }
  if (source.stream == nullptr) {
    fail_data("recording {} has no channel \"{}\"; add it, or train on those that all have with --channels",
              recording.name, name);
  }
  return source;
}

void resample_channels(const Recording& recording, const WindowLayout& layout, AlignedRecording& aligned) {
  std::vector<Source> sources;
  sources.reserve(layout.channels.size());
  for (const ChannelLayout& channel : layout.channels)
    sources.push_back(find_source(recording, channel.name));
  for (Source& source : sources) {
    const std::vector<std::int64_t> stamps = usable_stamps(*source.stream, *source.channel);
    // A scrap yields no window, and its few samples say little about its rate.
    if (stamps.size() < 2 ||
        static_cast<double>(stamps.back() - stamps.front()) < layout.window * kSecond / 4)
      return;
    source.rate = measure_rate(stamps);
  }

  for (std::size_t at = 0; at < sources.size(); ++at) {
    const auto& [stream, channel, own_rate] = sources[at];
    Resampler resampler(layout, at, own_rate, "recording " + recording.name);
    Track& track = aligned.tracks.emplace_back();
    track.reserve(stream->stamps.size());
    for (std::size_t row = 0; row < stream->stamps.size(); ++row) {
      resampler.push(stream->stamps[row], channel->values[row], track);
    }
    resampler.finish(track);
    aligned.repairs = worst_of(aligned.repairs, resampler.repairs());
    aligned.changed_rate |= std::abs(own_rate / layout.channels[at].rate - 1) > kOnTime;
  }
}

std::int64_t first_stamp(const Recording& recording) {
  std::int64_t first = INT64_MAX;
  for (const Stream& stream : recording.streams) {
    if (!stream.stamps.empty()) first = std::min(first, stream.stamps.front());
  }
  return first;
}

void place_windows(const WindowLayout& layout, double block, std::int64_t origin, AlignedRecording& aligned) {
  const WindowRules rules(layout);
  const Track& lead = aligned.tracks[rules.lead()];
  const auto block_of = [&](std::int64_t stamp) {
    const auto elapsed = static_cast<double>(rules.reach(stamp) - lead.stamps.front());
    return block > 0 ? static_cast<std::size_t>(elapsed / kSecond / block) : 0;
  };
  std::vector<std::span<const double>> window(layout.channels.size());
  // Windows start afresh in each piece: the part of a run that lies in one block.
  std::size_t in_piece = 0;
  for (std::size_t at = 0; at < lead.size(); ++at) {
    const std::int64_t end = lead.stamps[at];
    const bool starts_piece = lead.run_lengths[at] == 1 || block_of(end) != block_of(lead.stamps[at - 1]);
    in_piece = starts_piece ? 1 : in_piece + 1;
    if (!rules.ends_window(in_piece)) continue;
    for (std::size_t channel = 0; channel < window.size(); ++channel) {
      window[channel] = rules.cut(channel, aligned.tracks[channel], end);
    }
    if (std::ranges::any_of(window, std::ranges::empty)) continue;
    aligned.samples.insert(aligned.samples.end(), window.begin(), window.end());
    aligned.places.push_back({.block = block_of(end),
                              .time = static_cast<double>(end - origin) / kSecond,
                              .speed = mean_speed(layout, window)});
  }
}

}  // namespace

AlignedRecording align(const Recording& recording, const WindowLayout& layout, double block) {
  AlignedRecording aligned;
  resample_channels(recording, layout, aligned);
  if (!aligned.tracks.empty()) place_windows(layout, block, first_stamp(recording), aligned);
  return aligned;
}

}  // namespace tussock
