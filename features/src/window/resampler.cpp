#include "window/resampler.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "fail.h"

namespace tussock {
namespace {

/// Bounds the length of the low-pass filter.
constexpr double kLargestRateRatio = 100;

auto appender(Track& track) {
  return
      [&track](std::int64_t stamp, double value, bool starts_run) { track.append(stamp, value, starts_run); };
}

/// The filter's output is already even, so the grid after it finds nothing to repair.
auto regridder(EvenGrid& grid, Track& track) {
  return [&grid, &track](std::int64_t stamp, double value) {
    Repairs none;
    grid.push(stamp, value, none, appender(track));
  };
}

}  // namespace

EvenGrid::EvenGrid(double own_rate, double rate, Fill fill)
    : own_period_(kSecond / own_rate),
      period_(kSecond / rate),
      tolerance_(kOnTime * std::min(own_period_, period_)),
      fill_(fill) {}

template <class Emit>
void EvenGrid::push(std::int64_t stamp, double value, Repairs& repairs, const Emit& emit) {
  const std::optional<std::int64_t> last_stamp = std::exchange(last_stamp_, stamp);
  const double last_value = std::exchange(last_value_, value);
  const double step = last_stamp ? static_cast<double>(stamp - *last_stamp) : 0;
  if (!last_stamp || step > kLongGap * own_period_) {
    repairs.long_gaps += last_stamp.has_value();
    due_ = period_;
    return emit(stamp, value, true);
  }
  if (step > kShortGap * own_period_) {
    ++repairs.short_gaps;
  } else if (std::abs(step - own_period_) > kOnTime * own_period_) {
    ++repairs.jittered;
  }
  while (due_ < step - tolerance_) {
    const double fraction = fill_ == Fill::hold ? 0 : due_ / step;
    emit(*last_stamp + std::llround(due_), last_value + fraction * (value - last_value), false);
    due_ += period_;
  }
  if (due_ <= step + tolerance_) {
    emit(stamp, value, false);
    due_ = period_;
  } else {
    due_ -= step;
  }
}

std::int64_t EvenGrid::earliest_output() const {
  if (!last_stamp_) return INT64_MIN;
  return *last_stamp_ + static_cast<std::int64_t>(std::min(due_ - tolerance_, kLongGap * own_period_));
}

LowPass::LowPass(double rate_ratio) {
  constexpr double kLobes = 8;
  taps_.assign(static_cast<std::size_t>(kLobes * rate_ratio) + 1, 1.0);
  double sum = 1;
  for (std::size_t distance = 1; distance < taps_.size(); ++distance) {
    const double angle = std::numbers::pi * static_cast<double>(distance) / rate_ratio;
    taps_[distance] = std::sin(angle) / angle * (1 + std::cos(angle / kLobes)) / 2;
    sum += 2 * taps_[distance];
  }
  for (double& tap : taps_) tap /= sum;
  recent_.reserve(2 * taps_.size());
}

/// Filters differences from the centre sample, so that a flat channel stays exactly flat.
double LowPass::filtered(std::size_t at) const {
  const std::vector<double>& values = recent_.values;
  double change = 0;
  for (std::size_t distance = 1; distance < taps_.size(); ++distance) {
    const double earlier = values[at - std::min(distance, at)];
    const double later = values[std::min(at + distance, values.size() - 1)];
    change += taps_[distance] * ((earlier - values[at]) + (later - values[at]));
  }
  return values[at] + change;
}

template <class Emit>
void LowPass::push(std::int64_t stamp, double value, const Emit& emit) {
  recent_.append(stamp, value, false);
  if (recent_.size() - next_ < taps_.size()) return;
  emit(recent_.stamps[next_], filtered(next_));
  if (next_ + 1 < taps_.size()) {
    ++next_;
  } else {
    recent_.drop_oldest(1);
  }
}

template <class Emit>
void LowPass::end_run(const Emit& emit) {
  for (; next_ < recent_.size(); ++next_) emit(recent_.stamps[next_], filtered(next_));
  recent_.drop_oldest(std::exchange(next_, 0));
}

Resampler::Resampler(const WindowLayout& layout, std::size_t channel, double own_rate,
                     std::string_view source)
    : grid_(own_rate, layout.channels[channel].rate,
            layout.is_slow(channel) ? Fill::hold : Fill::interpolate) {
  const double rate = layout.channels[channel].rate;
  if (!(own_rate * rate_tolerance(layout, channel) >= rate && own_rate <= kLargestRateRatio * rate)) {
    fail_data(
        "{} has channel \"{}\" at {:.4g} Hz, which cannot stand in for {:.4g} Hz; train with --rate {:.4g} "
        "to use such recordings, or check --time-unit",
        source, layout.channels[channel].name, own_rate, rate, own_rate);
  }
  if (!layout.is_slow(channel) && own_rate > kSimilarRate * rate) {
    filter_.emplace(Filter{EvenGrid(own_rate, own_rate, Fill::interpolate), LowPass(own_rate / rate)});
  }
}

bool Resampler::push(std::int64_t stamp, double value, Track& track) {
  if (!is_usable(value) || stamp <= last_stamp_) {
    ++(is_usable(value) ? repairs_.out_of_order : repairs_.missing);
    return false;
  }
  last_stamp_ = stamp;
  ++used_;
  if (!filter_) {
    grid_.push(stamp, value, repairs_, appender(track));
    return true;
  }
  LowPass& low_pass = filter_->low_pass;
  filter_->grid.push(stamp, value, repairs_,
                     [&](std::int64_t even_stamp, double even_value, bool starts_run) {
                       if (starts_run) low_pass.end_run(regridder(grid_, track));
                       low_pass.push(even_stamp, even_value, regridder(grid_, track));
                     });
  return true;
}

void Resampler::finish(Track& track) {
  if (filter_) {
    filter_->low_pass.end_run(regridder(grid_, track));
    filter_->grid.restart();
  }
  grid_.restart();
  last_stamp_ = INT64_MIN;
}

Repairs Resampler::repairs() const {
  Repairs repairs = repairs_;
  // A column that is mostly empty is a slower sensor logged in the same file, not a faulty one.
  // And if there is no gap, the empty cells were on the rows of another sensor.
  if (repairs.missing >= used_ || repairs.short_gaps + repairs.long_gaps == 0) repairs.missing = 0;
  return repairs;
}

}  // namespace tussock
