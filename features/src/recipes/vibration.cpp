#include "recipes/vibration.h"

#include <algorithm>

#include "core/elementary.h"
#include "recipes/turns.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "recipes/vibration.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "recipes/fourier-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

/// Enough for an accelerometer and a gyroscope; wider vectors would mostly carry zeros.
constexpr std::size_t kWidth = 8;
using Tag = hn::CappedTag<float, kWidth>;
using Rows = std::span<const Vibration::ByChannel>;

HWY_INLINE auto load(const Vibration::ByChannel& row, std::size_t lane) {
  return hn::LoadU(Tag(), &row[lane]);
}

HWY_INLINE auto divided(hn::Vec<Tag> sum, std::size_t count) {
  return hn::Div(sum, hn::Set(Tag(), static_cast<float>(count)));
}

HWY_INLINE void store_mean(hn::Vec<Tag> sum, std::size_t count, Vibration::ByChannel& row, std::size_t lane) {
  hn::StoreU(divided(sum, count), Tag(), &row[lane]);
}

void sum_steps(Vibration& vibration, std::size_t lane) {
  const Tag d;
  const Rows scores = vibration.scores;
  const std::span centred = vibration.centred_steps;
  const std::size_t steps = centred.size();
  const auto mean_step = divided(hn::Sub(load(scores[steps], lane), load(scores[0], lane)), steps);
  auto magnitudes = hn::Zero(d);
  auto fourth_powers = hn::Zero(d);
  for (std::size_t at = 0; at < steps; ++at) {
    const auto step = hn::Sub(load(scores[at + 1], lane), load(scores[at], lane));
    const auto deviation = hn::Sub(step, mean_step);
    const auto square = hn::Mul(deviation, deviation);
    hn::StoreU(deviation, d, &centred[at][lane]);
    magnitudes = hn::Add(magnitudes, hn::Abs(step));
    fourth_powers = hn::Add(fourth_powers, hn::Mul(square, square));
  }
  store_mean(magnitudes, steps, vibration.step_magnitude, lane);
  store_mean(fourth_powers, steps, vibration.step_fourth_power, lane);

  const auto mean_bend = divided(hn::Sub(load(centred.back(), lane), load(centred[0], lane)), steps - 1);
  auto squares = hn::Zero(d);
  for (std::size_t at = 1; at < steps; ++at) {
    const auto deviation = hn::Sub(hn::Sub(load(centred[at], lane), load(centred[at - 1], lane)), mean_bend);
    squares = hn::Add(squares, hn::Mul(deviation, deviation));
  }
  store_mean(squares, steps - 1, vibration.bend_variance, lane);
}

/// Four channels at a time, so that their additions overlap.
void sum_products(Rows rows, std::size_t channels, std::size_t lane, Vibration::ByChannel* means) {
  const Tag d;
  for (std::size_t channel = 0; channel < channels; channel += 4) {
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (const Vibration::ByChannel& row : rows) {
      const auto values = load(row, lane);
      first = hn::Add(first, hn::Mul(values, hn::Set(d, row[channel])));
      second = hn::Add(second, hn::Mul(values, hn::Set(d, row[channel + 1])));
      third = hn::Add(third, hn::Mul(values, hn::Set(d, row[channel + 2])));
      fourth = hn::Add(fourth, hn::Mul(values, hn::Set(d, row[channel + 3])));
    }
    store_mean(first, rows.size(), means[channel], lane);
    store_mean(second, rows.size(), means[channel + 1], lane);
    store_mean(third, rows.size(), means[channel + 2], lane);
    store_mean(fourth, rows.size(), means[channel + 3], lane);
  }
}

/// One complex transform serves two real segments: with one as the real part and the other as the imaginary,
/// the powers at bins k and -k add up to twice the sum of theirs.
HWY_FLATTEN void sum_powers(Vibration& vibration, std::size_t lane) {
  constexpr std::size_t kSegment = Vibration::kSegment;
  constexpr std::size_t kHop = Vibration::kSegmentHop;
  const Tag d;
  const std::size_t length = std::min(vibration.samples, kSegment);
  const std::size_t segments = (vibration.samples - length) / kHop + 1;
  HWY_ALIGN float real[kSegment * kWidth];
  HWY_ALIGN float imaginary[kSegment * kWidth];
  HWY_ALIGN float powers[kSegment * kWidth] = {};
  for (std::size_t segment = 0; segment < segments; segment += 2) {
    const Vibration::ByChannel* one = &vibration.scores[segment * kHop];
    const Vibration::ByChannel* other =
        segment + 1 < segments ? one + kHop : &vibration.scores[vibration.samples];
    auto one_mean = hn::Zero(d);
    auto other_mean = hn::Zero(d);
    for (std::size_t at = 0; at < kSegment; at += 2) {
      one_mean = hn::Add(one_mean, hn::Add(load(one[at], lane), load(one[at + 1], lane)));
      other_mean = hn::Add(other_mean, hn::Add(load(other[at], lane), load(other[at + 1], lane)));
    }
    one_mean = divided(one_mean, length);
    other_mean = divided(other_mean, length);
    const auto input = [&](std::size_t at, float* real_part, float* imaginary_part) HWY_ATTR {
      const auto taper = hn::Set(d, vibration.taper[at]);
      hn::Store(hn::Mul(hn::Sub(load(one[at], lane), one_mean), taper), d, real_part);
      hn::Store(hn::Mul(hn::Sub(load(other[at], lane), other_mean), taper), d, imaginary_part);
    };
    fourier<kSegment, kWidth>(d, input, 0, vibration.turns.data(), real, imaginary);
    for (std::size_t at = 0; at < kSegment * kWidth; at += kWidth) {
      const auto x = hn::Load(d, real + at);
      const auto y = hn::Load(d, imaginary + at);
      hn::Store(hn::Add(hn::Load(d, powers + at), hn::Add(hn::Mul(x, x), hn::Mul(y, y))), d, powers + at);
    }
  }
  for (std::size_t bin = 0; bin < Vibration::kBins; ++bin) {
    const std::size_t mirror = (kSegment - bin) % kSegment;
    store_mean(hn::Add(hn::Load(d, powers + bin * kWidth), hn::Load(d, powers + mirror * kWidth)),
               2 * segments, vibration.log_power[bin], lane);
  }
}

void analyse_vibration(Vibration& vibration) {
  const std::size_t channels = vibration.channels;
  for (std::size_t lane = 0; lane < channels; lane += hn::Lanes(Tag())) sum_steps(vibration, lane);
  for (std::size_t lane = 0; lane < channels; lane += hn::Lanes(Tag())) {
    sum_products(Rows(vibration.scores).first(vibration.samples), channels, lane,
                 vibration.covariance.data());
    sum_products(vibration.centred_steps, channels, lane, vibration.step_covariance.data());
    sum_powers(vibration, lane);
  }
  // Above float32's rounding noise, so that an empty bin has one value rather than a random one.
  constexpr float kLeastPower = 1e-10F;
  for (Vibration::ByChannel& bin : vibration.log_power) {
    for (std::size_t first = 0; first < channels; first += kWidth) {
      for (float& power : std::span(bin).subspan(first).first<kWidth>())
        power = logarithm(magnitude(power) + kLeastPower);
    }
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(analyse_vibration);

Vibration::Vibration(std::size_t channel_count, std::size_t sample_count)
    : channels(channel_count),
      samples(sample_count),
      turns(unit_turns<float>(kSegment)),
      scores(samples + kSegment),
      centred_steps(samples - 1) {
  const std::vector<std::complex<double>> circle = unit_turns<double>(std::min(samples, kSegment));
  std::ranges::transform(circle, taper.begin(),
                         [](std::complex<double> turn) { return (1 - turn.real()) / 2; });
}

void Vibration::load(std::size_t channel, std::span<const double> values, const Moments& moments) {
  const double mean = moments.mean;
  const double scale = moments.deviation > 0 ? 1 / moments.deviation : 0;
  for (std::size_t at = 0; at < samples; ++at)
    scores[at][channel] = static_cast<float>((values[at] - mean) * scale);
}

void Vibration::analyse() { HWY_DYNAMIC_DISPATCH(analyse_vibration)(*this); }

}  // namespace tussock
#endif
