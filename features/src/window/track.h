// One channel on an even grid, and the rules by which windows are found in it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tussock/extractor.h"
#include "tussock/recording.h"

namespace tussock {

inline constexpr double kSecond = 1e9;
/// A sample this close to its due time, in periods, is taken as it is.
inline constexpr double kOnTime = 0.02;
/// Steps between samples, in periods, from which they count as a gap.
inline constexpr double kShortGap = 1.5001;
inline constexpr double kLongGap = 5.5;
/// Input within this factor of the wanted rate needs no filtering.
inline constexpr double kSimilarRate = 1.1;

inline bool is_usable(double sample) { return std::abs(sample) <= kLargestSample; }

struct Track {
  std::vector<std::int64_t> stamps = {};  ///< Ascending.
  std::vector<double> values = {};
  /// For each sample, how many there have been since the last long gap, itself included.
  std::vector<std::size_t> run_lengths = {};

  std::size_t size() const { return stamps.size(); }
  void reserve(std::size_t count);
  void drop_oldest(std::size_t count);
  void append(std::int64_t stamp, double value, bool starts_run) {
    run_lengths.push_back(starts_run || stamps.empty() ? 1 : run_lengths.back() + 1);
    stamps.push_back(stamp);
    values.push_back(value);
  }
};

/// A layout's sizes, worked out once.
class WindowRules {
 public:
  explicit WindowRules(const WindowLayout& layout);

  std::size_t lead() const { return lead_; }
  /// Whether a window ends with the lead's sample that is the `count`th of its run or block.
  bool ends_window(std::size_t count) const {
    return count >= channels_[lead_].samples && (count - channels_[lead_].samples) % hop_ == 0;
  }
  /// The latest stamp that counts as no later than `stamp`.
  std::int64_t reach(std::int64_t stamp) const { return stamp + tolerance_; }
  /// The channel's part of the window that ends at `end`. Empty if it is stale there, or would span a gap.
  std::span<const double> cut(std::size_t channel, const Track& track, std::int64_t end) const;

 private:
  struct Sizes {
    std::size_t samples;
    double stale_after;  ///< Nanoseconds.
  };

  std::vector<Sizes> channels_;
  std::size_t lead_;
  std::size_t hop_;
  std::int64_t tolerance_;
};

/// The factor by which a channel's rate may fall short of the layout's.
double rate_tolerance(const WindowLayout& layout, std::size_t channel);

/// The stamps of the samples that have a value and are in order.
std::vector<std::int64_t> usable_stamps(const Stream& stream, const Channel& channel);

/// In Hz, with gaps left out of the count; 0 for fewer than two samples.
double measure_rate(std::span<const std::int64_t> stamps);

}  // namespace tussock
