// The calls that bench/signals.py makes through ctypes. Each returns an error message, or null.
#include <chrono>

#include "tussock/examples.h"
#include "tussock/replay.h"

namespace {

template <class Action>
const char* guarded(const Action& action) {
  thread_local std::string message;
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace

extern "C" {

/// Both arrays are (windows, channels, samples). The wheels have no channels, or two speeds
/// and then two currents. Without `features`, this only sets `count` to the number in a window.
const char* bench_features(const char* recipe, const double* imu, std::size_t windows, std::size_t channels,
                           std::size_t samples, std::size_t rate, const double* wheels,
                           std::size_t wheel_channels, std::size_t wheel_samples, float* features,
                           std::size_t* count) {
  return guarded([&] {
    tussock::WindowLayout layout{.window = static_cast<double>(samples) / static_cast<double>(rate)};
    layout.channels.assign(channels, {"imu", static_cast<double>(rate)});
    for (std::size_t at = 0; at < wheel_channels; ++at) {
      layout.channels.push_back({"wheel", static_cast<double>(wheel_samples) / layout.window,
                                 at < 2 ? tussock::Role::speed : tussock::Role::current});
    }
    const auto extractor = tussock::find_recipe(recipe).make_extractor(layout);
    if (features == nullptr) *count = extractor->names().size();
    std::vector<std::span<const double>> window(layout.channels.size());
    for (std::size_t row = 0; features != nullptr && row < windows; ++row) {
      for (std::size_t at = 0; at < channels; ++at)
        window[at] = {imu + (row * channels + at) * samples, samples};
      for (std::size_t at = 0; at < wheel_channels; ++at) {
        window[channels + at] = {wheels + (row * wheel_channels + at) * wheel_samples, wheel_samples};
      }
      extractor->compute(window, {features + row * *count, *count});
    }
  });
}

/// Replays recordings until `seconds` is full. Each entry is the time from one decision to the next, so it
/// includes pushing all of a hop's samples.
const char* bench_online(const char* model_path, const char* folder, double* seconds, std::size_t count) {
  return guarded([&] {
    using Clock = std::chrono::steady_clock;
    const tussock::Model model = tussock::Model::load(model_path);
    std::size_t filled = 0;
    for (const tussock::Recording& recording : tussock::read_recordings(folder)) {
      tussock::OnlineClassifier classifier(model, {.streams = tussock::stream_layouts(recording)});
      std::optional<Clock::time_point> last;
      tussock::replay(classifier, recording.streams, [&](const tussock::Decision& decision) {
        const Clock::time_point now = Clock::now();
        if (last && filled < count && !decision.probabilities.empty())
          seconds[filled++] = std::chrono::duration<double>(now - *last).count();
        last = now;
      });
    }
    if (filled < count) throw std::length_error("the recordings have too few windows");
  });
}

}  // extern "C"
