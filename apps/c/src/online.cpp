#include "tussock/online.h"

#include "boundary.h"

using namespace tussock;
using namespace tussock::c;

struct tussock_online {  // NOLINT(readability-identifier-naming)
  OnlineClassifier classifier;
  std::span<const Decision> waiting = {};
};

namespace {

OnlineOptions options_of(const tussock_online_options& given) {
  OnlineOptions options{.min_confidence = given.min_confidence,
                        .stopped_speed = given.stopped_speed,
                        .switch_probability = given.switch_probability,
                        .max_lag = given.max_lag};
  for (size_t at = 0; at < given.channel_count; ++at) {
    const auto [stream, name, rate] = required(given.channels, "channels")[at];
    if (stream == options.streams.size()) options.streams.emplace_back();
    if (stream >= options.streams.size())
      fail_usage("streams are numbered from 0, in order; {} comes too soon", stream);
    options.streams[stream].channels.push_back({required(name, "a channel's name"), rate});
  }
  return options;
}

/// A Decision promises a null character after each of its texts.
const char* c_string(std::string_view text) {
  return text.empty() ? "" : text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

}  // namespace

tussock_online_options tussock_online_defaults() {
  const OnlineOptions defaults;
  return {nullptr,         0, defaults.min_confidence, defaults.stopped_speed, defaults.switch_probability,
          defaults.max_lag};
}

tussock_status tussock_online_create(const tussock_model* model, const tussock_online_options* options,
                                     tussock_online** online) {
  return create(online, [&] {
    return OnlineClassifier(required(model, "model")->model,
                            options == nullptr ? OnlineOptions() : options_of(*options));
  });
}

void tussock_online_free(tussock_online* online) { delete online; }

int tussock_online_channel(const tussock_online* online, size_t position, tussock_channel* channel) {
  if (online == nullptr || channel == nullptr) return 0;
  const std::vector<StreamLayout>& streams = online->classifier.streams();
  for (size_t stream = 0; stream < streams.size(); position -= streams[stream++].channels.size()) {
    if (position >= streams[stream].channels.size()) continue;
    const ChannelLayout& found = streams[stream].channels[position];
    *channel = {stream, found.name.c_str(), found.rate};
    return 1;
  }
  return 0;
}

tussock_status tussock_online_push(tussock_online* online, size_t stream, int64_t nanoseconds,
                                   const double* values, size_t count) {
  return guarded([&] {
    required(online, "online")->waiting = {};
    online->waiting = online->classifier.push(stream, nanoseconds, {required(values, "values"), count});
  });
}

tussock_status tussock_online_finish(tussock_online* online) {
  return guarded([&] {
    required(online, "online")->waiting = {};
    online->waiting = online->classifier.finish();
  });
}

int tussock_online_next(tussock_online* online, tussock_decision* decision) {
  if (online == nullptr || decision == nullptr || online->waiting.empty()) return 0;
  const auto& [stamp, status, label, probabilities, channel] = online->waiting.front();
  *decision = {stamp,
               status == Decision::Status::classified ? 1 : 0,
               c_string(label),
               probabilities.data(),
               probabilities.size(),
               c_string(channel)};
  online->waiting = online->waiting.subspan(1);
  return 1;
}
