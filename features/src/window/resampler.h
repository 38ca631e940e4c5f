// Brings one channel onto an even grid, a sample at a time, so that a recording and a live stream get the
// same values. Only differences of stamps are used, so the clock's zero does not matter either.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tussock/windows.h"
#include "window/track.h"

namespace tussock {

/// How to fill a due time between two samples. Holding the earlier one needs nothing from the future.
enum class Fill { interpolate, hold };

/// Each output is due one period after the last. The grid follows the samples that are on time, so a clock
/// that is slightly fast or rounded costs no interpolation, which would dull the vibration.
class EvenGrid {
 public:
  EvenGrid(double own_rate, double rate, Fill fill);

  /// Calls emit(stamp, value, starts_run) for each output. Stamps must rise.
  template <class Emit>
  void push(std::int64_t stamp, double value, Repairs& repairs, const Emit& emit);
  /// No later output has an earlier stamp than this.
  std::int64_t earliest_output() const;
  void restart() { last_stamp_.reset(); }

 private:
  // In nanoseconds.
  double own_period_;
  double period_;
  double tolerance_;
  double due_ = 0;  ///< After the last sample.

  Fill fill_;
  std::optional<std::int64_t> last_stamp_;
  double last_value_ = 0;
};

/// A Hann-windowed sinc that passes what is below half the lower rate. It is centred, so its output lags.
class LowPass {
 public:
  explicit LowPass(double rate_ratio);

  /// Both call emit(stamp, value) for each output.
  template <class Emit>
  void push(std::int64_t stamp, double value, const Emit& emit);
  template <class Emit>
  void end_run(const Emit& emit);

 private:
  double filtered(std::size_t at) const;

  std::vector<double> taps_;  ///< One side, from the centre out.
  Track recent_;
  std::size_t next_ = 0;
};

/// Bridges gaps of up to four samples, and starts a new run after longer ones. An even channel at the
/// layout's rate keeps its exact values. Allocates only in its constructor, and if `track` must grow.
class Resampler {
 public:
  /// Throws a data Error, which starts with `source`, if `own_rate` cannot stand in for the layout's.
  Resampler(const WindowLayout& layout, std::size_t channel, double own_rate, std::string_view source);

  /// Returns false if the sample is missing or out of order.
  bool push(std::int64_t stamp, double value, Track& track);
  /// Hands over what the filter holds back, and takes the next sample as the first.
  void finish(Track& track);

  std::int64_t earliest_output() const { return grid_.earliest_output(); }
  Repairs repairs() const;

 private:
  struct Filter {
    EvenGrid grid;
    LowPass low_pass;
  };

  std::optional<Filter> filter_;
  EvenGrid grid_;
  std::int64_t last_stamp_ = INT64_MIN;
  std::size_t used_ = 0;
  Repairs repairs_;
};

}  // namespace tussock
