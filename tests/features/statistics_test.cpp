#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "features/signals.h"
#include "tussock/extractor.h"

namespace tussock {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatEq;

std::array<float, 6> statistics_of(std::span<const double> samples) {
  std::array<float, 6> features = {};
  make_statistics_extractor({{{"az", 100}}})->compute({&samples, 1}, features);
  return features;
}

TEST(Statistics, ArePopulationMoments) {
  EXPECT_THAT(statistics_of(std::array{0.0, 0.0, 0.0, 0.0, 5.0}),
              ElementsAre(1, 2, 5, 0, FloatEq(1.5), FloatEq(0.25)));
}

TEST(Statistics, FlatChannelHasExactZerosEvenWithRoundingNoise) {
  std::vector<double> samples(171, 9.81);
  EXPECT_THAT(statistics_of(samples), ElementsAre(9.81F, 0, 9.81F, 9.81F, 0, 0));
  samples[7] = std::nextafter(9.81, 10);
  EXPECT_THAT(statistics_of(samples), ElementsAre(9.81F, 0, 9.81F, 9.81F, 0, 0));
  EXPECT_THAT(statistics_of(std::array{0.0}), ElementsAre(0, 0, 0, 0, 0, 0));
}

TEST(Statistics, ShapeSurvivesAnyOffsetOrScale) {
  const std::vector<double> small = testing::sampled("az", 100, 1.7, testing::noise(1)).channels[0].values;
  const std::array expected = statistics_of(small);
  for (const auto [offset, scale] : {std::array{1e8, 1.0}, {0, 1e-30}, {0, 1e30}}) {
    std::vector<double> moved = small;
    for (double& sample : moved) sample = offset + scale * sample;
    const std::array found = statistics_of(moved);
    EXPECT_FLOAT_EQ(found[1], expected[1] * scale);
    EXPECT_FLOAT_EQ(found[4], expected[4]);
    EXPECT_FLOAT_EQ(found[5], expected[5]);
  }
}

}  // namespace
}  // namespace tussock
