#include "tussock/windows.h"

#include <gmock/gmock.h>

#include <numbers>

#include "features/signals.h"
#include "support/errors.h"
#include "support/files.h"

namespace tussock {
namespace {

using ::testing::Contains;
using testing::error_of;
using ::testing::HasSubstr;
using testing::noise;
using testing::sampled;

constexpr std::size_t kDeviation = 1;
constexpr std::size_t kMaximum = 2;
constexpr std::size_t kMinimum = 3;
constexpr std::size_t kPerChannel = 6;

double clock_itself(double time) { return time; }

std::function<double(double)> tone(double hertz) {
  return [=](double time) { return std::sin(2 * std::numbers::pi * hertz * time); };
}

/// Hands back the first channel's samples as they reach a recipe.
class SampleCopier final : public FeatureExtractor {
 public:
  explicit SampleCopier(std::size_t count) : count_(count) {}
  std::vector<std::string> names() const override { return std::vector<std::string>(count_); }
  void compute(WindowSamples window, std::span<float> features) override {
    std::ranges::copy(window[0], features.begin());
  }

 private:
  std::size_t count_;
};

std::unique_ptr<FeatureExtractor> copy_samples(const WindowLayout& layout) {
  return std::make_unique<SampleCopier>(layout.samples(0));
}

class Windows : public ::testing::Test {
 protected:
  WindowTable extract(const std::vector<Stream>& streams,
                      ExtractorFactory factory = make_statistics_extractor,
                      const WindowOptions& options = {}) {
    const Recording recording{.name = "drive", .streams = streams};
    return extract_features({&recording, 1}, layout, factory, options,
                            [&](const std::string& note) { notes.push_back(note); });
  }
  void expect_tone(const WindowTable& table, double hertz, double tolerance) {
    for (std::size_t row = 0; row < table.features.rows; ++row) {
      for (std::size_t at = 0; at < table.features.columns; ++at) {
        const double time =
            table.places[row].time - static_cast<double>(table.features.columns - 1 - at) / 100;
        ASSERT_NEAR(table.features(row, at), tone(hertz)(time), tolerance) << "at " << time << " s";
      }
    }
  }

  WindowLayout layout{{{"az", 100}}, 1.7, 0.33};
  std::vector<std::string> notes;
};

TEST_F(Windows, AnEvenRecordingReachesTheRecipeUnchangedAndWithoutNotes) {
  const Stream stream = sampled("AZ", 100, 5, noise(1));
  const WindowTable table = extract({stream}, copy_samples);
  ASSERT_EQ(table.features.rows, 11);
  for (std::size_t at = 0; at < 170; ++at)
    ASSERT_EQ(table.features(10, at), stream.channels[0].values[330 + at]);
  EXPECT_THAT(notes, ::testing::IsEmpty());
}

TEST_F(Windows, SlowStreamsGiveOnlyThePastAndEndWindowsWhenTheyStop) {
  layout.channels.push_back({"speed", 6.5});
  const WindowTable table =
      extract({sampled("speed", 6.5, 8, clock_itself), sampled("az", 100, 10, noise(1))});
  ASSERT_EQ(table.features.rows, 20);
  for (std::size_t row = 0; row < table.features.rows; ++row) {
    const double end = table.places[row].time;
    EXPECT_LE(table.features(row, kPerChannel + kMaximum), end + 1e-5);
    EXPECT_GT(table.features(row, kPerChannel + kMaximum), end - 0.24);
    EXPECT_GT(table.features(row, kPerChannel + kMinimum), end - 1.8);
  }
}

TEST_F(Windows, LieInsideBlocks) {
  const WindowTable table =
      extract({sampled("az", 100, 12, clock_itself)}, make_statistics_extractor, {.block = 5});
  ASSERT_EQ(table.features.rows, 11 + 11 + 1);
  for (std::size_t row = 0; row < table.features.rows; ++row) {
    EXPECT_GE(table.features(row, kMinimum), 5 * table.places[row].block);
    EXPECT_LT(table.features(row, kMaximum), 5 * table.places[row].block + 5);
  }
}

TEST_F(Windows, DroppedSamplesDoNotShiftATone) {
  const std::vector<Recording> recordings = read_recordings(testing::case_file("imu_dropped"));
  EXPECT_EQ(survey_channels(recordings)[0].rate, 100);
  expect_tone(extract(recordings[0].streams, copy_samples), 10, 0.2);
  EXPECT_THAT(notes, Contains(HasSubstr("short gaps, filled by resampling: 49")));
}

TEST_F(Windows, JitterIsResampled) {
  Stream stream = sampled("az", 100, 5, tone(3));
  for (std::size_t row = 1; row < stream.stamps.size(); ++row) {
    stream.stamps[row] += std::llround(4e6 * (random_fraction(1, row) - 0.5));
    stream.channels[0].values[row] = tone(3)(static_cast<double>(stream.stamps[row]) / 1e9);
  }
  expect_tone(extract({stream}, copy_samples), 3, 0.03);
  EXPECT_THAT(notes, Contains(HasSubstr("jitter")));
}

TEST_F(Windows, EndAtLongGapsAndBridgeMissingSamples) {
  const auto with_holes = [](double time) {
    return (time > 2.995 && time < 3.995) || time == 1 ? NAN : time;
  };
  const WindowTable table = extract({sampled("az", 100, 7, with_holes)});
  ASSERT_EQ(table.features.rows, 4 + 4);
  for (std::size_t row = 0; row < table.features.rows; ++row) {
    EXPECT_NEAR(table.features(row, kMaximum) - table.features(row, kMinimum), 1.69, 1e-5);
  }
  EXPECT_THAT(notes, Contains(HasSubstr("missing samples, treated as gaps: 101")));
  EXPECT_THAT(notes, Contains(HasSubstr("long gaps, at which windows end: 1")));
}

TEST_F(Windows, FasterInputIsFilteredAndSlowerInputRefused) {
  EXPECT_NEAR(extract({sampled("az", 250, 5, tone(10))}).features(1, kDeviation), std::sqrt(0.5), 0.01);
  EXPECT_THAT(notes, Contains(HasSubstr("resampled from another rate")));
  // Unfiltered, 90 Hz would pass for 10 Hz.
  EXPECT_LT(extract({sampled("az", 250, 5, tone(90))}).features(1, kDeviation), 0.01);
  EXPECT_THAT(error_of([&] { extract({sampled("az", 50, 5, tone(10))}); }), HasSubstr("at 50 Hz"));
}

TEST_F(Windows, AnAbsentChannelIsNamed) {
  EXPECT_THAT(error_of([&] { extract({sampled("ax", 100, 5, noise(1))}); }),
              HasSubstr("recording drive has no channel \"az\""));
}

TEST_F(Windows, AreTheSameOnAnyNumberOfThreads) {
  layout.hop = 0.01;
  const std::vector<Recording> recordings = {{.name = "a", .streams = {sampled("az", 100, 10, noise(1))}},
                                             {.name = "b", .streams = {sampled("az", 100, 20, noise(2))}}};
  const auto on = [&](int threads) {
    return extract_features(recordings, layout, make_statistics_extractor, {.threads = threads})
        .features.values;
  };
  EXPECT_EQ(on(1), on(2));
  EXPECT_EQ(on(1), on(7));
}

}  // namespace
}  // namespace tussock
