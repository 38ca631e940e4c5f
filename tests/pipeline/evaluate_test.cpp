#include "tussock/evaluate.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "core/random.h"
#include "support/errors.h"
#include "tussock/simulate.h"

namespace tussock {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

TrainingPlan quick_plan(const std::string& threads = "1") {
  return make_plan(&find_recipe(""), {{{"n_estimators", "5"}, {"threads", threads}}});
}

std::set<std::uint32_t> units_of(const Examples& examples, const std::set<std::size_t>& recordings) {
  std::set<std::uint32_t> units;
  for (std::size_t row = 0; row < examples.units.size(); ++row) {
    if (recordings.contains(examples.windows[row].recording)) units.insert(examples.units[row]);
  }
  return units;
}

TEST(Plan, ChoicesOverrideTheRecipe) {
  const Recipe recipe{
      .name = "mine", .balance = Balance::smote, .parameters = {{"max_depth", "3"}, {"eta", "0.5"}}};
  const TrainingPlan plan = make_plan(&recipe, {{{"max-depth", "4"}}});
  EXPECT_EQ(plan.params.max_depth, 4);
  EXPECT_EQ(plan.params.learning_rate, 0.5);
  EXPECT_EQ(plan.balance, Balance::smote);
  EXPECT_EQ(make_plan(&recipe, {{{"class_weight", "a:2"}}}).balance, Balance::none);
  EXPECT_EQ(make_plan(&recipe, {.balance = Balance::weights}).params.class_weight, "balanced");
  EXPECT_EQ(make_plan(nullptr, {}).balance, Balance::none);
}

TEST(Recipe, TravelsInTheModelAndIsCheckedOnReading) {
  const Examples examples = make_signal_examples(simulate_recordings(1), {.window = 1});
  const Model model = Model::deserialize(fit(examples, quick_plan()).serialize(ModelFormat::binary));
  FittedRecipe recipe = read_recipe(model.recipe());
  EXPECT_EQ(recipe.layout.window, 1);
  EXPECT_EQ(recipe.layout.channels.back().name, "current");
  EXPECT_EQ(recipe.layout.channels.back().rate, 10);

  recipe.layout.channels.pop_back();
  EXPECT_THAT(
      error_of([&] { make_examples_for({model.schema(), recipe}, simulate_recordings(1), Labels::ignored); }),
      HasSubstr("does not yield the features"));
  recipe.layout.window = -1;
  for (const std::string& damaged : {write_recipe(recipe), std::string("{}"), std::string(100'000, '[')}) {
    EXPECT_THAT(error_of([&] { read_recipe(damaged); }), HasSubstr("the model's recipe cannot be used"));
  }
}

TEST(Units, ACopiedRecordingIsHeldOutWithItsOriginal) {
  std::vector<Recording> recordings = simulate_recordings(1);
  recordings[5].streams = recordings[2].streams;
  for (const char* split : {"recording", "block:5"}) {
    const Examples examples = make_signal_examples(recordings, {}, parse_split(split));
    EXPECT_EQ(units_of(examples, {2, 5}).size(), 1);
    EXPECT_EQ(units_of(examples, {0, 1}).size(), split == std::string("recording") ? 2 : 8);
  }
}

TEST(CrossValidation, IsTheSameOnAnyNumberOfThreads) {
  const Examples examples = make_signal_examples(simulate_recordings(1), {.hop = 1});
  const auto on = [&](const char* threads) {
    return json_report(cross_validate(examples, quick_plan(threads), {.folds = 3}));
  };
  EXPECT_EQ(on("1"), on("2"));
  EXPECT_EQ(on("1"), on("7"));
}

TEST(CrossValidation, SmoteSeesNoHeldOutRow) {
  // The labels mean nothing. Rows made from held-out ones would give the small class away.
  Examples examples{
      .rows = {Matrix{600, 8}}, .split = {Split::Kind::random}, .units = std::vector<std::uint32_t>(600)};
  std::iota(examples.units.begin(), examples.units.end(), 0);
  for (std::uint32_t at = 0; at < 600 * 8; ++at)
    examples.rows.features.values[at] = random_fraction(derive_key(1, 0), at);
  examples.rows.labels.resize(540, 0);
  examples.rows.labels.resize(600, 1);
  examples.rows.schema.classes = {"common", "rare"};
  const Scores scores = cross_validate(examples, make_plan(nullptr, {.balance = Balance::smote})).scores;
  EXPECT_NEAR(scores.balanced_accuracy, 0.5, 0.1);
  EXPECT_EQ(scores.per_class[1].support, 60);
}

TEST(CrossValidation, ProgressRisesToItsTotalAndCanCancel) {
  const Examples examples = make_signal_examples(simulate_recordings(1), {.hop = 2});
  std::vector<double> fractions;
  const auto record = [&](const Progress& progress) {
    fractions.push_back(static_cast<double>(progress.done) / progress.total);
    return true;
  };
  cross_validate(examples, quick_plan("2"), {}, {.on_progress = record});
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
  EXPECT_THROW(
      cross_validate(examples, quick_plan("2"), {}, {.on_progress = [](const Progress&) { return false; }}),
      Error);
}

}  // namespace
}  // namespace tussock
