// One channel of a recording, brought onto an even grid.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tussock/recording.h"

namespace tussock {

/// A sample this close to its due time, in periods, is taken as it is.
inline constexpr double kOnTime = 0.02;
/// Input within this factor of the wanted rate needs no filtering.
inline constexpr double kSimilarRate = 1.1;

/// What was wrong with a channel's samples, counted in samples or gaps.
struct Repairs {
  std::size_t missing = 0;
  std::size_t out_of_order = 0;
  std::size_t short_gaps = 0;
  std::size_t long_gaps = 0;
  std::size_t jittered = 0;
};

struct Track {
  std::vector<double> times = {};  ///< Seconds, ascending.
  std::vector<double> values = {};
  /// Where each run without a long gap starts, and then the end of the last. Filled by resample().
  std::vector<std::size_t> run_bounds = {};
  Repairs repairs = {};
};

/// The earliest stamp at which one of the streams starts.
std::int64_t first_stamp(const Recording& recording);

/// The samples that have a value and are in order, timed from the stamp `origin`.
Track usable_samples(const Stream& stream, const Channel& channel, std::int64_t origin);

/// In Hz, with gaps left out of the count; 0 for fewer than two samples.
double measure_rate(const Track& track);

/// How to fill a due time between two samples. Holding the earlier one needs nothing from the future.
enum class Fill { interpolate, hold };

/// Bridges gaps of up to four samples, and starts a new run after longer ones. Filters out what `rate` cannot
/// represent before interpolating a faster track. An even track at that rate keeps its exact values.
Track resample(const Track& track, double own_rate, double rate, Fill fill);

}  // namespace tussock
