// Each channel keeps its latest stretch of track. A window is due when the lead's sample that ends it has
// arrived, and is handed out once no channel can still get a sample that belongs in it. So the order in which
// streams are pushed changes when a window appears, but never what it holds.
#include "tussock/live_windows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fail.h"
#include "window/rate_watch.h"
#include "window/resampler.h"

namespace tussock {
namespace {

/// More than one sample can release, by filling a gap and emptying the filter.
constexpr std::size_t kMostOutputsOfASample = 32;
constexpr double kMostBufferedSamples = 1e8;
constexpr double kLongestWait = 1e8;  ///< Seconds. A stamp plus this still fits in 64 bits.

std::vector<StreamLayout> one_stream_per_rate(const WindowLayout& layout) {
  std::vector<StreamLayout> streams;
  for (const ChannelLayout& channel : layout.channels) {
    auto found =
        std::ranges::find(streams, channel.rate, [](const auto& one) { return one.channels[0].rate; });
    if (found == streams.end()) found = streams.emplace(found);
    found->channels.push_back(channel);
  }
  return streams;
}

struct Source {
  std::size_t stream;
  std::size_t position;
};

Source find_source(const std::vector<StreamLayout>& streams, const std::string& name) {
  std::optional<Source> source;
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    for (std::size_t position = 0; position < streams[stream].channels.size(); ++position) {
      if (folded_name(streams[stream].channels[position].name) != folded_name(name)) continue;
      if (source) fail_data("the input has a second channel \"{}\"", name);
      source = {stream, position};
    }
  }
  if (!source) fail_data("the input has no channel \"{}\", which the model needs", name);
  return *source;
}

struct LiveChannel {
  Source source;
  Resampler resampler;
  RateWatch rate_watch;
  std::size_t kept;  ///< Enough samples for a window while one stream is ahead and another behind.
  Track track = {};
};

std::int64_t nanoseconds(double seconds) { return std::llround(std::min(seconds, kLongestWait) * kSecond); }

}  // namespace

struct LiveWindows::State {
  WindowRules rules;
  std::vector<StreamLayout> streams;
  std::vector<LiveChannel> channels = {};
  std::vector<std::span<const double>> window = {};
  std::vector<std::int64_t> latest_of_stream = {};
  std::int64_t max_lag = 0;
  std::int64_t hop = 0;
  std::int64_t longest_silence = 0;
  std::size_t most_at_once = 0;
  std::size_t clock_resets = 0;

  std::int64_t latest = INT64_MIN;
  std::int64_t overdue = INT64_MAX;  ///< When the lack of any window is to be reported.
  std::size_t cursor = 0;            ///< The lead's first sample that may end a window not yet handed out.
  bool finished = true;

  Track& lead() { return channels[rules.lead()].track; }

  void finish() {
    for (LiveChannel& channel : channels) channel.resampler.finish(channel.track);
    finished = true;
  }

  void start(std::int64_t stamp) {
    for (LiveChannel& channel : channels) {
      channel.track.drop_oldest(channel.track.size());
      channel.rate_watch.restart();
    }
    std::ranges::fill(latest_of_stream, INT64_MIN);
    latest = stamp;
    overdue = stamp + longest_silence;
    cursor = 0;
    finished = false;
  }

  void add(LiveChannel& channel, std::int64_t stamp, double value) {
    if (channel.resampler.push(stamp, value, channel.track)) channel.rate_watch.add(stamp);
    if (channel.track.size() < 2 * channel.kept) return;
    channel.track.drop_oldest(channel.kept);
    if (&channel.track == &lead()) cursor -= std::min(cursor, channel.kept);
  }

  bool must_wait_for(std::int64_t end) {
    if (finished || lead().stamps.back() - end > max_lag) return false;
    return std::ranges::any_of(channels, [&](const LiveChannel& channel) {
      return channel.resampler.earliest_output() <= rules.reach(end);
    });
  }

  /// A wrong rate is the likelier cause of whatever else is wrong, so it is named first.
  LiveWindow judge(std::int64_t stamp, std::size_t stale_channel) const {
    for (std::size_t at = 0; at < channels.size(); ++at) {
      if (!channels[at].rate_watch.fits()) return {stamp, {}, LiveWindow::Fault::wrong_rate, at};
    }
    if (stale_channel < channels.size()) return {stamp, {}, LiveWindow::Fault::stale, stale_channel};
    return {stamp, window};
  }

  LiveWindow cut(std::int64_t end) {
    for (std::size_t at = 0; at < channels.size(); ++at) window[at] = rules.cut(at, channels[at].track, end);
    return judge(end, std::ranges::find_if(window, std::ranges::empty) - window.begin());
  }
};

LiveWindows::LiveWindows(const WindowLayout& layout, std::vector<StreamLayout> streams, double max_lag) {
  check_layout(layout);
  if (!(max_lag >= 0)) fail_usage("max_lag must be 0 or more seconds, not {}", max_lag);
  state_ = std::make_unique<State>(
      State{WindowRules(layout), streams.empty() ? one_stream_per_rate(layout) : std::move(streams)});
  State& state = *state_;
  for (std::size_t at = 0; at < layout.channels.size(); ++at) {
    max_lag = std::max(max_lag, (kLongGap + 1) * rate_tolerance(layout, at) / layout.channels[at].rate);
  }
  for (std::size_t at = 0; at < layout.channels.size(); ++at) {
    const ChannelLayout& wanted = layout.channels[at];
    const Source source = find_source(state.streams, wanted.name);
    double& own_rate = state.streams[source.stream].channels[source.position].rate;
    if (own_rate == 0) own_rate = wanted.rate;
    const double buffered = (layout.window + 2 * max_lag) * wanted.rate * kSimilarRate;
    if (buffered > kMostBufferedSamples) {
      fail_usage("max_lag {} s needs over {} samples of \"{}\"", max_lag, kMostBufferedSamples, wanted.name);
    }
    LiveChannel& channel = state.channels.emplace_back(
        LiveChannel{source, Resampler(layout, at, own_rate, "the input"), RateWatch(layout, at, own_rate),
                    static_cast<std::size_t>(buffered) + kMostOutputsOfASample});
    channel.track.reserve(2 * channel.kept + kMostOutputsOfASample);
  }
  state.window.resize(layout.channels.size());
  state.latest_of_stream.resize(state.streams.size());
  state.max_lag = nanoseconds(max_lag);
  state.hop = nanoseconds(layout.hop);
  state.longest_silence = nanoseconds(layout.window + layout.hop + max_lag);
  const std::size_t closest_ends = std::min(layout.hop_samples(), layout.samples(layout.lead()));
  state.most_at_once = state.lead().stamps.capacity() / closest_ends + 2;
}

LiveWindows::~LiveWindows() = default;

const std::vector<StreamLayout>& LiveWindows::streams() const { return state_->streams; }

std::size_t LiveWindows::most_at_once() const { return state_->most_at_once; }

void LiveWindows::push(std::size_t stream, std::int64_t stamp, std::span<const double> values) {
  State& state = *state_;
  if (stream >= state.streams.size()) fail_usage("there is no stream {} of {}", stream, state.streams.size());
  if (values.size() != state.streams[stream].channels.size()) {
    fail_usage("stream {} has {} channels, not {}", stream, state.streams[stream].channels.size(),
               values.size());
  }
  if (std::abs(static_cast<double>(stamp)) > kLargestStamp) fail_data("{} ns is too large for a time", stamp);

  std::int64_t& latest_of_stream = state.latest_of_stream[stream];
  if (!state.finished && latest_of_stream != INT64_MIN && latest_of_stream - stamp > kLongestStepBack) {
    ++state.clock_resets;
    state.finish();
  }
  if (state.finished) state.start(stamp);
  latest_of_stream = std::max(latest_of_stream, stamp);
  state.latest = std::max(state.latest, stamp);
  for (LiveChannel& channel : state.channels) {
    if (channel.source.stream == stream) state.add(channel, stamp, values[channel.source.position]);
  }
}

void LiveWindows::finish() { state_->finish(); }

std::optional<LiveWindow> LiveWindows::next() {
  State& state = *state_;
  const Track& lead = state.lead();
  while (state.cursor < lead.size() && !state.rules.ends_window(lead.run_lengths[state.cursor]))
    ++state.cursor;
  if (state.cursor < lead.size() && !state.must_wait_for(lead.stamps[state.cursor])) {
    const std::int64_t end = lead.stamps[state.cursor++];
    state.overdue = std::max(state.overdue, end + state.longest_silence);
    return state.cut(end);
  }
  if (state.finished || state.latest < state.overdue) return std::nullopt;
  state.overdue = state.latest + state.hop;
  return state.judge(state.latest, state.rules.lead());
}

Repairs LiveWindows::repairs() const {
  Repairs worst{.clock_resets = state_->clock_resets};
  for (const LiveChannel& channel : state_->channels) worst = worst_of(worst, channel.resampler.repairs());
  return worst;
}

std::vector<StreamLayout> stream_layouts(const Recording& recording) {
  constexpr std::size_t kFewestToMeasure = 4;
  std::vector<StreamLayout> layouts;
  for (const Stream& stream : recording.streams) {
    StreamLayout& layout = layouts.emplace_back();
    for (const Channel& channel : stream.channels) {
      const std::vector<std::int64_t> stamps = usable_stamps(stream, channel);
      layout.channels.push_back({channel.name, stamps.size() < kFewestToMeasure ? 0 : measure_rate(stamps)});
    }
  }
  return layouts;
}

}  // namespace tussock
