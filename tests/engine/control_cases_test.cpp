// Categories, constraints, callbacks and the control of training, on every back end.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "support/backend_suite.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/random_jobs.h"

namespace tussock::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::vector<Tree>& trees_of(const Model& model) { return model.ensembles().front().trees; }

TEST_P(OnBackend, OneSplitSetsApartCategoriesThatAreNotAdjacent) {
  const Rows rows =
      rows_from_runs({{9, 0, 0.5F}, {4, 1, 8}, {9, 2, 0.5F}, {4, 3, 8}, {9, 4, 0.5F}, {3, NAN, 8}});
  const TrainOptions options{.schema = {.features = {{"gait", {"a", "b", "c", "d", "e", "unused"}}}}};
  for (const Params& params :
       {Params{.n_estimators = 1, .learning_rate = 1, .max_depth = 1, .reg_lambda = 0},
        Params{.learner = Learner::forest, .n_estimators = 1, .max_depth = 1, .bootstrap = Bootstrap::off}}) {
    const Model model = fit(rows, params, options);
    EXPECT_THAT(predict(model, Matrix{6, 1, {0, 1, 2, 3, 4, NAN}}).values,
                ::testing::Pointwise(::testing::FloatNear(1e-4), {0.5F, 8.0F, 0.5F, 8.0F, 0.5F, 8.0F}));
  }
  EXPECT_THAT(error_of([&] { fit(rows_from_runs({{2, 0, 0.5F}, {2, 6, 1}}), {}, options); }),
              HasSubstr("6 is not a position among its 6"));
}

TEST_P(OnBackend, ACategoryThatANodeLacksTakesTheLeafNearerZero) {
  const TrainOptions options{.schema = {.features = {{"gait", {"a", "b", "c", "d", "lacking"}}}}};
  for (const float rare : {7.5F, -7.5F}) {
    const Model model =
        fit(rows_from_runs({{9, 0, 0.5F}, {4, 1, rare}, {9, 2, 0.5F}, {9, 3, 0.5F}}),
            {.n_estimators = 1, .learning_rate = 1, .max_depth = 1, .reg_lambda = 0}, options);
    EXPECT_THAT(predict(model, Matrix{2, 1, {1, 4}}).values,
                ::testing::Pointwise(::testing::FloatNear(1e-4), {rare, 0.5F}));
  }
}

TEST_P(OnBackend, PredictionsNeverRunAgainstAMonotoneConstraint) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Rows rows = make_rows({.rows = 400, .columns = 4, .missing = 0.1, .seed = seed});
    const Model model = fit(rows, {.n_estimators = 6,
                                   .learning_rate = 0.7,
                                   .reg_alpha = seed % 2 * 0.5,
                                   .monotone_constraints = "f2:-1,f0:1"});
    for (const auto& [column, direction] : {std::pair(0, 1.0F), std::pair(2, -1.0F)}) {
      Matrix moved = rows.features;
      for (std::size_t row = 0; row < moved.rows; ++row)
        moved(row, column) += direction * static_cast<float>(row % 7) / 4;
      const std::vector<float> before = predict(model, rows.features).values;
      EXPECT_THAT(predict(model, moved).values, ::testing::Pointwise(::testing::Ge(), before));
      EXPECT_NE(predict(model, moved).values, before);
    }
  }
}

TEST_P(OnBackend, APathUsesFeaturesOfOneInteractionGroupOnly) {
  const Model model =
      fit(make_rows({}),
          {.n_estimators = 20, .learning_rate = 0.5, .interaction_constraints = R"([[0,"f1"],[1,3,5]])"});
  std::set<unsigned> paths;
  for (const Tree& tree : trees_of(model)) {
    std::vector<unsigned> used(tree.nodes.size());
    for (std::size_t at = 0; at < tree.nodes.size(); ++at) {
      const Node& node = tree.nodes[at];
      if (!node.is_leaf())
        paths.insert(used[node.left] = used[node.left + 1] = used[at] | 1U << node.index());
    }
  }
  for (const unsigned path : paths)
    EXPECT_TRUE((path & ~0b11U) == 0 || (path & ~0b101010U) == 0 || path == 0b100 || path == 0b10000) << path;
  EXPECT_TRUE(paths.contains(0b11) && paths.contains(0b101000));
}

TEST_P(OnBackend, ACustomSquaredErrorTrainsAsTheBuiltInOneDoes) {
  const Rows rows = make_rows({.weighted = true});
  TrainOptions options{.validation = {rows}};
  options.objective = [](const Dataset& data, MatrixView margins, std::span<float> gradients,
                         std::span<float> hessians) {
    for (std::size_t row = 0; row < margins.rows; ++row) gradients[row] = margins(row, 0) - data.labels[row];
    std::ranges::fill(hessians, 1);
  };
  int calls = 0;
  options.metric = {"peaks in round 3", [&](const Dataset&, MatrixView) { return -std::abs(++calls - 3.0); },
                    true};
  const Model custom = fit(rows, {.max_depth = 3, .early_stopping_rounds = 2}, options);
  EXPECT_EQ(calls, 5);
  EXPECT_THAT(
      predict(custom, rows.features).values,
      ::testing::Pointwise(::testing::FloatNear(1e-4),
                           predict(fit(rows, {.n_estimators = 3, .max_depth = 3}), rows.features).values));
  options.objective = [](const Dataset&, MatrixView, std::span<float>, std::span<float> hessians) {
    hessians[4] = -1;
  };
  EXPECT_THAT(error_of([&] { fit(rows, {}, options); }), HasSubstr("hessian -1 for its row 5"));
}

TEST_P(OnBackend, GoingOnFromAModelOrItsMarginsEqualsOneLongerRun) {
  Rows rows = make_rows({.classes = 3});
  for (const Params& half :
       {Params{.n_estimators = 2, .subsample = 0.7}, Params{.learner = Learner::forest, .n_estimators = 2}}) {
    Params whole = half;
    whole.n_estimators = 4;
    const Model first = fit(rows, half);
    const Model expected = fit(rows, whole);
    EXPECT_EQ(predict(fit(rows, half, {.start_from = &first}), rows.features).values,
              predict(expected, rows.features).values);
    EXPECT_EQ(predict(expected.rounds(0, 2), rows.features).values, predict(first, rows.features).values);
  }
  const Model expected = fit(rows, {.n_estimators = 3, .max_depth = 2});
  rows.base_margins = expected.rounds(0, 2).predict(rows.features, {.margins = true}).values;
  const Model last = fit(rows, {.n_estimators = 1, .max_depth = 2});
  EXPECT_THAT(last.predict(rows.features, {.backend = backend(), .base_margins = rows.base_margins}).values,
              ::testing::Pointwise(::testing::FloatNear(1e-5), expected.predict(rows.features).values));
}

TEST_P(OnBackend, SeveralTargetsAreFittedAsIfOneByOne) {
  Rows both = rows_from_runs({{5, 0, 0}, {5, 1, 0}});
  both.labels.clear();
  for (const float x : both.features.values) both.labels.insert(both.labels.end(), {2 * x, 100 - 50 * x});
  const Model model = fit(both, {.n_estimators = 1, .learning_rate = 1, .reg_lambda = 0});
  EXPECT_THAT(predict(model, Matrix{2, 1, {0, 1}}).values, ElementsAre(0, 100, 2, 50));
  EXPECT_THAT(model.leaves(Matrix{2, 1, {0, 1}}), ElementsAre(1, 1, 2, 2));
}

TEST(HoldOut, KeepsGroupsWholeAndClassesInProportion) {
  Rows rows = make_rows({.rows = 2000, .classes = 2});
  for (std::uint32_t row = 0; row < 2000; ++row) rows.groups.push_back(row % 200 * 1000);
  TrainOptions options;
  options.metric.measure = [&](const Dataset& held, MatrixView) {
    EXPECT_EQ(held.labels.size(), 10 * std::set(held.groups.begin(), held.groups.end()).size());
    for (const float label : {0.0F, 1.0F})
      EXPECT_NEAR(std::ranges::count(held.labels, label), std::ranges::count(rows.labels, label) / 4.0, 10);
    return 0.0;
  };
  EXPECT_EQ(trees_of(train(rows, {.early_stopping_rounds = 1, .validation_fraction = 0.25}, options)).size(),
            1);
}

TEST(Checkpoint, AKilledRunResumesToTheSameBytes) {
  const Rows rows = make_rows({.classes = 3, .missing = 0.1});
  for (const Params& params :
       {Params{.learning_rate = 0.6, .subsample = 0.8, .early_stopping_rounds = 8, .threads = 1},
        Params{.learner = Learner::forest, .n_estimators = 20, .threads = 1}}) {
    const ScratchFolder folder;
    TrainOptions options{.checkpoint = folder.path() / "progress", .checkpoint_seconds = 0};
    const pid_t child = fork();
    if (child == 0) {
      options.on_progress = [](const Progress& progress) { return progress.done < 7 || raise(SIGKILL) != 0; };
      train(rows, params, options);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_EQ(WTERMSIG(status), SIGKILL);
    EXPECT_GE(Model::load(options.checkpoint).ensembles().front().rounds(), 6);
    options.on_progress = [](const Progress& progress) { return progress.done > 6; };
    const std::string expected = train(rows, params).serialize(ModelFormat::binary);
    for (int run = 0; run < 2; ++run)
      EXPECT_TRUE(train(rows, params, options).serialize(ModelFormat::binary) == expected);
    Rows edited = rows;
    edited.features(17, 1) += 1;
    EXPECT_THAT(error_of([&] { train(edited, params, options); }),
                HasSubstr("not a checkpoint of this data"));
  }
}

}  // namespace
}  // namespace tussock::testing
