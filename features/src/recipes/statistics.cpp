// The `statistics` recipe: six moments and extremes of each channel.
#include <algorithm>

#include "names.h"
#include "recipes/moments.h"
#include "tussock/extractor.h"

namespace tussock {
namespace {

class StatisticsExtractor final : public FeatureExtractor {
 public:
  explicit StatisticsExtractor(const WindowLayout& layout) : channels_(layout.channels) {}

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const ChannelLayout& channel : channels_) append_names(names, channel.name, Moments::kNames);
    return names;
  }

  void compute(WindowSamples window, std::span<float> features) override {
    auto next = features.begin();
    for (const std::span<const double> samples : window)
      next = std::ranges::copy(describe(samples).values(), next).out;
  }

 private:
  std::vector<ChannelLayout> channels_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> make_statistics_extractor(const WindowLayout& layout) {
  return std::make_unique<StatisticsExtractor>(layout);
}

}  // namespace tussock
