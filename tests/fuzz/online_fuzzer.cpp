// Feeds the input to an online classifier: as the text of a pipe, and as raw stamps and samples.
#include <algorithm>
#include <optional>

#include "fuzz/harness.h"
#include "support/files.h"
#include "tussock/fit.h"
#include "tussock/pipe_feed.h"
#include "tussock/replay.h"

namespace tussock::fuzzing {
namespace {

/// A terrain model of the channel `az` at 100 Hz, which the logs among the cases have.
Model train_on_cases() {
  std::vector<Recording> recordings;
  for (const char* name : {"imu_sine", "imu_dropped"}) {
    recordings.push_back(read_recordings(testing::case_file(name)).front());
    recordings.back().label = name;
  }
  const DataOptions options{.table = {.threads = 1}, .window = 0.32, .hop = 0.08};
  return fit(make_signal_examples(recordings, options),
             make_plan(&find_recipe(""), {.parameters = {{"n_estimators", "3"}, {"threads", "1"}}}));
}

void check(const Decision& decision) {
  require(std::ranges::all_of(decision.probabilities, [](float share) { return share >= 0 && share <= 1; }),
          "probabilities are from 0 to 1");
}

void feed_text(const Model& model, std::string_view bytes) {
  static const FittedRecipe recipe = recipe_of(model);
  PipeFeed feed("pipe", recipe.layout, reading_options_for(recipe, {.rate = 100}));
  const auto take = [&](const Decision& decision) {
    check(decision);
    json_line(decision, model.schema().classes);
  };
  std::optional<ReplaySession> session;
  const auto push = [&](const std::vector<Stream>& rows) {
    if (rows.empty()) return;
    if (!session)
      session.emplace(model, OnlineOptions(), Recording{.name = "", .streams = rows}, take,
                      [](const std::string&) {});
    session->push(rows);
  };
  // The fuzzer varies the length, and with it the places at which the text is cut.
  const std::size_t piece = 1 + bytes.size() / (1 + bytes.size() % 5);
  for (std::size_t at = 0; at < bytes.size(); at += piece) push(feed.add(bytes.substr(at, piece)));
  push(feed.finish());
  if (session) session->finish();
}

template <class Value>
Value take(std::string_view& bytes) {
  Value value = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

/// A byte is an ordinary sample, nearly on time, so that windows fill. A few announce any stamp or value.
void push_samples(const Model& model, std::string_view bytes) {
  constexpr std::uint64_t kPeriod = 10'000'000;
  enum Escape : std::uint8_t { any_stamp = 253, any_step, any_value };
  OnlineClassifier classifier(model, {.switch_probability = 0.01});
  std::uint64_t stamp = 0;
  while (!bytes.empty()) {
    const auto code = take<std::uint8_t>(bytes);
    if (code == any_stamp) stamp = take<std::uint64_t>(bytes);
    stamp += code == any_step ? take<std::int32_t>(bytes) : kPeriod + code;
    const double value = code == any_value ? take<double>(bytes) : code;
    std::ranges::for_each(classifier.push(0, static_cast<std::int64_t>(stamp), {&value, 1}), check);
  }
  std::ranges::for_each(classifier.finish(), check);
}

}  // namespace

void try_input(std::string_view bytes) {
  static const Model model = train_on_cases();
  accepted([&] { feed_text(model, bytes); });
  accepted([&] { push_samples(model, bytes); });
}

}  // namespace tussock::fuzzing
