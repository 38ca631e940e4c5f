// Cuts recordings into windows and computes their features.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "tussock/extractor.h"
#include "tussock/matrix.h"
#include "tussock/recording.h"

namespace tussock {

/// Every channel of the recordings, at its median rate among them. With a `rate` above 0, the fastest
/// channels and any above that rate take it instead.
std::vector<ChannelLayout> survey_channels(std::span<const Recording> recordings, double rate = 0);

/// What was wrong with some samples, counted in samples or gaps.
struct Repairs {
  std::size_t missing = 0;
  std::size_t out_of_order = 0;
  std::size_t short_gaps = 0;
  std::size_t long_gaps = 0;
  std::size_t jittered = 0;
  std::size_t clock_resets = 0;  ///< Only live; in a file they are an error.
};

struct RepairKind {
  std::size_t Repairs::* count;
  const char* description;
};

inline constexpr std::array<RepairKind, 6> kRepairKinds = {{
    {&Repairs::missing, "missing samples, treated as gaps"},
    {&Repairs::out_of_order, "samples dropped because their time repeats or runs back"},
    {&Repairs::short_gaps, "short gaps, filled by resampling"},
    {&Repairs::long_gaps, "long gaps, at which windows end"},
    {&Repairs::jittered, "uneven steps (jitter), evened out by resampling"},
    {&Repairs::clock_resets, "resets of the clock, at which windows start afresh"},
}};

/// The larger of each count. A gap in a stream is in each of its channels, so the worst speaks for all.
Repairs worst_of(Repairs one, const Repairs& other);

struct WindowOptions {
  /// If above 0, each recording is cut into blocks of this many seconds, and no window spans two of them.
  double block = 0;
  int threads = 0;  ///< 0 uses every CPU that the process may.
};

struct WindowPlace {
  std::size_t recording = 0;
  std::size_t block = 0;
  double time = 0;  ///< Of the window's last sample, in seconds after the recording's first.
  float speed = 0;  ///< See mean_speed().
};

struct WindowTable {
  Matrix features = {};
  std::vector<std::string> names = {};
  std::vector<WindowPlace> places = {};  ///< By row, in order of recording and then of time.
};

/// Brings each channel to the layout's rate, and computes the features of every window that all channels
/// cover. A window uses no sample of a slow channel from after its end. Short gaps and jitter are resampled,
/// windows end at long gaps, and notes tell of both. The result does not depend on the thread count.
///
/// Throws Error if a recording lacks a channel or has it at too low a rate, or if no window fits at all.
WindowTable extract_features(std::span<const Recording> recordings, const WindowLayout& layout,
                             ExtractorFactory make_extractor, const WindowOptions& options = {},
                             const NoteSink& notes = {});

}  // namespace tussock
