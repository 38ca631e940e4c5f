#include "tussock/online.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "support/allocations.h"
#include "support/errors.h"
#include "tussock/fit.h"
#include "tussock/scores.h"
#include "tussock/simulate.h"

namespace tussock::testing {
namespace {

using ::testing::HasSubstr;
using Status = Decision::Status;

constexpr std::int64_t kMillisecond = 1'000'000;
constexpr std::size_t kImu = 0;
constexpr std::size_t kWheels = 1;

Model train_model(const std::string& recipe = "") {
  const DataOptions options{.recipe = recipe, .hop = 0.33, .speed = {"speed"}};
  std::vector<Recording> recordings = simulate_recordings(1);
  std::erase_if(recordings, [](const Recording& recording) { return recording.name.back() > '2'; });
  TrainingChoices choices{{{"n_estimators", "20"}}};
  // The drive's speed surges across this.
  if (recipe == "adaptive") choices.critical_speed = "0.8";
  return fit(make_signal_examples(recordings, options), make_plan(&find_recipe(recipe), choices));
}

Recording drive() { return simulate_unseen_drive(2).recording; }

void erase_rows(Stream& stream, std::size_t begin, std::size_t end) {
  stream.stamps.erase(stream.stamps.begin() + begin, stream.stamps.begin() + end);
  for (Channel& channel : stream.channels) {
    channel.values.erase(channel.values.begin() + begin, channel.values.begin() + end);
  }
}

/// Jitter, short and long gaps, a NaN and a repeated stamp, on a clock that is far from zero.
Recording damaged_drive() {
  Recording recording = drive();
  for (Stream& stream : recording.streams) {
    for (std::size_t row = 0; row < stream.stamps.size(); ++row) {
      stream.stamps[row] +=
          1'700'000'000'000'000'000 + random_bits(derive_key(3, 0), row) % (3 * kMillisecond);
    }
  }
  Stream& imu = recording.streams[kImu];
  imu.channels[1].values[300] = NAN;
  imu.stamps[400] = imu.stamps[399];
  erase_rows(imu, 900, 950);
  erase_rows(imu, 500, 503);
  erase_rows(imu, 0, 7);
  erase_rows(recording.streams[kWheels], 150, 160);
  erase_rows(recording.streams[kWheels], 60, 63);
  return recording;
}

Recording with_imu_period(std::int64_t period) {
  Recording recording = drive();
  std::vector<std::int64_t>& stamps = recording.streams[kImu].stamps;
  for (std::size_t row = 0; row < stamps.size(); ++row) stamps[row] = static_cast<std::int64_t>(row) * period;
  Stream& wheels = recording.streams[kWheels];
  erase_rows(wheels, std::ranges::upper_bound(wheels.stamps, stamps.back()) - wheels.stamps.begin(),
             wheels.stamps.size());
  return recording;
}

struct Outcome {
  std::vector<float> probabilities;
  std::vector<Status> statuses;
  std::vector<std::string> labels;
  std::vector<std::string> channels;
  std::vector<std::int64_t> stamps;
  std::vector<std::int64_t> delays;  ///< From each window's end to the sample that released it.
  std::size_t allocations = 0;

  std::ptrdiff_t count(Status status) const { return std::ranges::count(statuses, status); }
};

/// Pushes each stream in turn up to the end of each chunk of time. `key` varies the chunks and the order.
Outcome replay(OnlineClassifier& classifier, const Recording& recording,
               std::int64_t longest_chunk = kMillisecond, std::uint64_t key = 0) {
  Outcome outcome;
  const auto call = [&](std::int64_t now, const auto& action) {
    const std::size_t before = allocation_count();
    const std::span<const Decision> decisions = action();
    outcome.allocations += allocation_count() - before;
    for (const Decision& decision : decisions) {
      std::ranges::copy(decision.probabilities, std::back_inserter(outcome.probabilities));
      outcome.statuses.push_back(decision.status);
      outcome.labels.emplace_back(decision.label);
      outcome.channels.emplace_back(decision.channel);
      outcome.stamps.push_back(decision.stamp);
      outcome.delays.push_back(now - decision.stamp);
    }
  };
  const std::vector<Stream>& streams = recording.streams;
  std::vector<std::size_t> rows(streams.size());
  std::int64_t until = std::min(streams[kImu].stamps.front(), streams[kWheels].stamps.front());
  const std::int64_t end = std::max(streams[kImu].stamps.back(), streams[kWheels].stamps.back());
  for (std::uint32_t chunk = 0; until <= end; ++chunk) {
    const std::uint32_t draw = random_bits(derive_key(key, 0), chunk);
    until += 1 + draw % longest_chunk;
    for (const std::size_t at : {draw / 7 % 2, 1 - draw / 7 % 2}) {
      for (std::size_t& row = rows[at]; row < streams[at].stamps.size() && streams[at].stamps[row] <= until;
           ++row) {
        std::vector<double> values;
        values.reserve(streams[at].channels.size());
        for (const Channel& channel : streams[at].channels) values.push_back(channel.values[row]);
        call(streams[at].stamps[row], [&] { return classifier.push(at, streams[at].stamps[row], values); });
      }
    }
  }
  call(end, [&] { return classifier.finish(); });
  return outcome;
}

Outcome replay(const Model& model, const Recording& recording, const OnlineOptions& options = {}) {
  OnlineClassifier classifier(model, options);
  return replay(classifier, recording);
}

std::vector<float> offline(const Model& model, const Recording& recording) {
  return predict(model, make_examples_for(inputs_of(model), {&recording, 1}, Labels::ignored), {}).values;
}

TEST(Online, AnyChunkingGivesExactlyTheProbabilitiesOfPredictionWithoutAllocating) {
  for (const Recipe& recipe : recipes()) {
    const Model model = train_model(recipe.name);
    for (const Recording& recording : {drive(), damaged_drive(), with_imu_period(4 * kMillisecond)}) {
      const std::vector<float> expected = offline(model, recording);
      OnlineClassifier classifier(model, {.streams = stream_layouts(recording)});
      for (const std::int64_t chunk : {1, 40, 700, 1300}) {
        const Outcome outcome = replay(classifier, recording, chunk * kMillisecond, chunk);
        EXPECT_EQ(outcome.probabilities, expected) << recipe.name << " in chunks of " << chunk << " ms";
        EXPECT_EQ(outcome.allocations, 0);
      }
    }
  }
}

TEST(Online, EveryInstructionSetGivesTheSameFeatures) {
  const Recording recording = drive();
  for (const Recipe& recipe : recipes()) {
    const auto features = [&] {
      return make_signal_examples({&recording, 1}, {.recipe = recipe.name}).rows.features.values;
    };
    const std::vector<float> expected = features();
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(features(), expected) << recipe.name << " on " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Online, PunctualStreamsAreDecidedWithTheWindowsLastSample) {
  const Outcome outcome = replay(train_model(), drive());
  EXPECT_EQ(outcome.count(Status::classified), (2400 - 200) / 33 + 1);
  EXPECT_THAT(outcome.delays, ::testing::Each(0));
}

TEST(Online, DamageIsCounted) {
  OnlineClassifier classifier(train_model());
  replay(classifier, damaged_drive());
  const Repairs repairs = classifier.repairs();
  EXPECT_EQ(repairs.missing, 1);
  EXPECT_EQ(repairs.out_of_order, 1);
  EXPECT_EQ(repairs.short_gaps, 3);
  EXPECT_EQ(repairs.long_gaps, 1);
}

TEST(Online, AStreamThatStopsIsNamedAndNothingIsClassifiedAfterIt) {
  const Model model = train_model();
  for (const auto& [stream, channel] : {std::pair{kImu, "ax"}, {kWheels, "speed"}}) {
    Recording recording = drive();
    Stream& stopping = recording.streams[stream];
    erase_rows(stopping, stopping.stamps.size() / 2, stopping.stamps.size());
    const Outcome outcome = replay(model, recording);
    EXPECT_EQ(outcome.probabilities, offline(model, recording));
    EXPECT_GT(outcome.count(Status::stale), 15);
    EXPECT_EQ(outcome.labels.back(), "stale");
    EXPECT_EQ(outcome.channels.back(), channel);
  }
}

TEST(Online, AnUndeclaredRateIsNeverClassified) {
  const Model model = train_model();
  for (const std::int64_t period : {5, 13, 20, 100}) {
    const Outcome outcome = replay(model, with_imu_period(period * kMillisecond));
    EXPECT_THAT(outcome.probabilities, ::testing::IsEmpty()) << period;
    EXPECT_GT(outcome.count(Status::wrong_rate), 10) << period;
  }
}

TEST(Online, AClockThatIsResetStartsANewRecording) {
  const Model model = train_model();
  OnlineClassifier classifier(model);
  for (int sample = 0; sample < 100; ++sample)
    classifier.push(kImu, (9000 + 10 * sample) * kMillisecond, std::vector(3, 1.0));
  Recording recording = drive();
  erase_rows(recording.streams[kWheels], 0, 1);
  EXPECT_EQ(replay(classifier, recording).probabilities, offline(model, recording));
  EXPECT_EQ(classifier.repairs().clock_resets, 1);
}

TEST(Online, SaysStoppedAtRestAndUnsureBelowTheConfidence) {
  const Model model = train_model();
  Recording resting = drive();
  std::fill_n(resting.streams[kWheels].channels[0].values.begin(), 50, -0.001);
  EXPECT_EQ(std::ranges::count(replay(model, resting).labels, "stopped"), 10);
  EXPECT_EQ(replay(model, resting, {.stopped_speed = 0}).count(Status::stopped), 0);

  const Outcome outcome = replay(model, drive(), {.min_confidence = 0.8});
  EXPECT_GT(outcome.count(Status::unsure), 0);
  for (std::size_t row = 0; row < outcome.labels.size(); ++row) {
    EXPECT_EQ(outcome.labels[row] == "unsure",
              std::ranges::max(std::span(outcome.probabilities).subspan(4 * row, 4)) < 0.8);
  }
}

TEST(Online, TheFilterIsTheForwardAlgorithm) {
  const Model model = train_model();
  const std::vector<float> raw = offline(model, drive());
  const Outcome filtered = replay(model, drive(), {.switch_probability = 0.03});
  ASSERT_EQ(filtered.probabilities.size(), raw.size());
  std::vector<double> belief(4, 0.25);
  for (std::size_t first = 0; first < raw.size(); first += 4) {
    std::vector<double> next(4);
    for (std::size_t to = 0; to < 4; ++to) {
      for (std::size_t from = 0; from < 4; ++from)
        next[to] += belief[from] * (from == to ? 0.97 : 0.01) * raw[first + to];
    }
    for (std::size_t to = 0; to < 4; ++to) {
      belief[to] = next[to] / (next[0] + next[1] + next[2] + next[3]);
      EXPECT_NEAR(filtered.probabilities[first + to], belief[to], 1e-6);
    }
  }
}

TEST(Online, ChannelsAreMatchedByNameAndMisfitsAreRefused) {
  const Model model = train_model();
  Recording shuffled = drive();
  std::ranges::reverse(shuffled.streams[kImu].channels);
  shuffled.streams[kImu].channels[0].name = "WY";
  EXPECT_EQ(replay(model, shuffled, {.streams = stream_layouts(shuffled)}).probabilities,
            offline(model, drive()));

  const auto refusal = [&](const OnlineOptions& options) {
    return error_of([&] { const OnlineClassifier refused(model, options); });
  };
  EXPECT_THAT(refusal({.streams = {stream_layouts(drive())[kImu]}}), HasSubstr("no channel \"speed\""));
  EXPECT_THAT(refusal({.streams = stream_layouts(with_imu_period(20 * kMillisecond))}),
              HasSubstr("at 50 Hz"));
  EXPECT_THAT(refusal({.min_confidence = 2}), HasSubstr("min_confidence"));
  EXPECT_THAT(refusal({.max_lag = 1e9}), HasSubstr("max_lag"));
  EXPECT_THAT(error_of([&] { OnlineClassifier(model).push(kImu, 0, std::vector(2, 0.0)); }),
              HasSubstr("has 3 channels, not 2"));
  EXPECT_THAT(error_of([&] { const OnlineClassifier refused(model.with_recipe("")); }),
              HasSubstr("of a table"));
}

}  // namespace
}  // namespace tussock::testing
