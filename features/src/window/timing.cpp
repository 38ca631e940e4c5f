#include "tussock/timing.h"

#include "window/resampler.h"

namespace tussock {

Timing measure_timing(const Stream& stream, const Channel& channel) {
  const std::vector<std::int64_t> stamps = usable_stamps(stream, channel);
  const double rate = measure_rate(stamps);
  if (rate == 0) return {};
  Resampler resampler({.channels = {{channel.name, rate}}}, 0, rate, stream.name);
  Track track;
  for (std::size_t row = 0; row < stream.stamps.size(); ++row)
    resampler.push(stream.stamps[row], channel.values[row], track);
  return {rate, static_cast<double>(stamps.back() - stamps.front()) / kSecond, resampler.repairs()};
}

}  // namespace tussock
