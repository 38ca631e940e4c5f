// A recording's channels at a layout's rates, and the windows that fit in them.
#pragma once

#include <vector>

#include "tussock/windows.h"
#include "window/track.h"

namespace tussock {

struct AlignedRecording {
  std::vector<Track> tracks = {};  ///< In the layout's order. Empty if the recording is too short to matter.
  Repairs repairs = {};
  bool changed_rate = false;
  std::vector<WindowPlace> places = {};
  /// For each window and then each channel, its samples. They point into `tracks`.
  std::vector<std::span<const double>> samples = {};
};

/// Throws Error if a channel is absent, repeated, or at a rate that cannot stand in for the layout's.
AlignedRecording align(const Recording& recording, const WindowLayout& layout, double block);

}  // namespace tussock
