// Cuts streams into windows as their samples arrive. The windows are those of extract_features().
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tussock/windows.h"

namespace tussock {

/// Channels whose samples arrive together, in the order of their values. They are matched to a layout's by
/// name, in any case, and others are ignored. A rate of 0 stands for the layout's.
struct StreamLayout {
  std::vector<ChannelLayout> channels = {};
};

/// The streams of a recording, with each channel at its measured rate.
std::vector<StreamLayout> stream_layouts(const Recording& recording);

struct LiveWindow {
  enum class Fault {
    none,
    stale,       ///< The channel has stopped, lags too far, or has not filled a window since a long gap.
    wrong_rate,  ///< The channel does not arrive at its declared rate.
  };

  std::int64_t stamp = 0;      ///< Of the window's end.
  WindowSamples samples = {};  ///< Empty if there is a fault.
  Fault fault = Fault::none;
  std::size_t channel = 0;  ///< The one at fault, in the layout.
};

/// Neither allocates nor locks after construction, except to throw. For one thread at a time.
class LiveWindows {
 public:
  /// Empty `streams` are the layout's channels, one stream for each rate. A window waits for a late stream
  /// for `max_lag` seconds of the fastest channel's clock, and at least as long as a gap that can be bridged.
  /// Throws Error if a channel is absent, repeated, or at a rate that cannot stand in for the layout's.
  LiveWindows(const WindowLayout& layout, std::vector<StreamLayout> streams, double max_lag);
  LiveWindows(const LiveWindows&) = delete;
  LiveWindows& operator=(const LiveWindows&) = delete;
  ~LiveWindows();

  const std::vector<StreamLayout>& streams() const;

  /// `stamp` is in nanoseconds. Throws a usage Error for a wrong stream or number of values. Take all windows
  /// with next() before pushing again.
  void push(std::size_t stream, std::int64_t stamp, std::span<const double> values);
  /// Stops waiting for late streams. The next push() starts a new recording.
  void finish();
  /// Its samples are valid until the next call of any other function.
  std::optional<LiveWindow> next();
  /// The most that next() can yield after one push() or finish().
  std::size_t most_at_once() const;

  /// Of the worst channel, since construction.
  Repairs repairs() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tussock
