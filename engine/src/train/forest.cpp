#include "train/forest.h"

#include <bit>
#include <cmath>

#include "fail.h"
#include "parallel/parallel.h"
#include "parse_text.h"
#include "predict/predict.h"
#include "train/cart_builder.h"
#include "train/checkpoint.h"
#include "train/whole_data.h"

namespace tussock {
namespace {

constexpr std::size_t kMostExactRows = 4096;
constexpr float kLargestValue = 1e25F;  // Leaves float32 room for sums over rows and trees.

Impurity choose_impurity(Criterion criterion, std::size_t classes) {
  if (criterion != Criterion::automatic && (criterion == Criterion::squared_error) != (classes == 0)) {
    fail_usage("criterion must be {}",
               classes == 0 ? "squared_error in regression" : "gini or entropy for classes");
  }
  if (classes == 0) return Impurity::variance;
  return criterion == Criterion::entropy ? Impurity::entropy : Impurity::gini;
}

/// As in scikit-learn, 1 is one feature and 1.0 is all of them.
std::uint32_t features_per_node(const std::string& rule, std::uint32_t features, std::size_t classes) {
  if (rule == "all" || (rule == "auto" && classes == 0)) return features;
  if (rule == "sqrt" || rule == "auto") return static_cast<std::uint32_t>(std::sqrt(features));
  if (rule == "log2") return std::max<std::uint32_t>(1, std::bit_width(features) - 1);
  std::uint32_t count = 0;
  if (parse_number(rule, count, 1, features)) return count;
  double fraction = 0;
  if (parse_number(rule, fraction, 0, 1) && fraction > 0) return share_of(fraction, features);
  fail_usage("max_features must be sqrt, log2, all, a count from 1 to {} or a fraction up to 1.0, not \"{}\"",
             features, rule);
}

void check_sizes(std::span<const float> values, const char* name) {
  const auto found =
      std::ranges::find_if(values, [](float value) { return std::abs(value) > kLargestValue; });
  if (found == values.end()) return;
  fail_data("a {} of {} is beyond a forest's limit of {}; scale them down", name, *found, kLargestValue);
}

ForestJob plan_forest(const Problem& problem, const Params& params) {
  const Dataset& data = problem.training();
  check_sizes(data.labels, "target");
  check_sizes(data.weights, "weight");
  const bool has_categories = std::ranges::any_of(
      problem.schema().features, [](const Feature& feature) { return !feature.categories.empty(); });
  const int threads = resolve_threads(params.threads);
  const auto features = static_cast<std::uint32_t>(data.features.columns);
  const std::uint32_t max_bin =
      params.max_bin.value_or(data.features.rows <= kMostExactRows ? kMostExactRows : kMostByteBins);
  const BinStore bins = problem.bin_store({.max_bin = max_bin, .fine_tails = true});
  return {.data = data,
          .categories = has_categories ? problem.on_host(data.features) : MatrixView(),
          .cuts = problem.cuts(bins, threads),
          .bagging = Bagging(problem, params),
          .classes = problem.classes(),
          .first_tree = 0,
          .trees = 0,
          .cart = {.impurity = choose_impurity(params.criterion, problem.classes()),
                   .features = features,
                   .features_per_node = features_per_node(params.max_features, features, problem.classes()),
                   .min_samples_leaf = static_cast<std::uint32_t>(params.min_samples_leaf),
                   .random_thresholds = params.splitter == Splitter::random,
                   .weighted = !data.weights.empty()},
          .max_depth = limit_or_none(params.max_depth.value_or(0)),
          .max_leaves = limit_or_none(params.max_leaves),
          .least_rows_to_split =
              static_cast<std::uint32_t>(std::max(params.min_samples_split, 2 * params.min_samples_leaf)),
          .min_impurity_decrease = params.min_impurity_decrease,
          .min_weight_fraction_leaf = params.min_weight_fraction_leaf,
          .hard_votes = params.voting == Voting::hard,
          .threads = threads,
          .bins = bins};
}

void check_suits_forest(const Problem& problem, const Params& params, const TrainOptions& options) {
  if (!problem.validation().empty())
    fail_usage("a forest does not use validation sets; ask for its out-of-bag score");
  if (options.out_of_bag != nullptr && params.bootstrap == Bootstrap::off)
    fail_usage("no row is out of bag without the bootstrap");
  if (options.out_of_bag != nullptr && options.start_from != nullptr) {
    fail_usage("which rows are out of bag is not known for the trees of a model to start from");
  }
  if (params.voting == Voting::hard && problem.classes() == 0)
    fail_usage("voting has no meaning in regression");
  if (problem.targets() > 1 || !problem.training().base_margins.empty() || options.objective ||
      options.metric.measure) {
    fail_usage("several targets, base margins and custom objectives and metrics are for learner boost");
  }
}

}  // namespace

Ensemble grow_forest(Problem& problem, const Params& params, const TrainOptions& options,
                     const Backend& backend) {
  constexpr std::size_t kCheckpointedParts = 10;
  check_suits_forest(problem, params, options);
  Checkpoints checkpoints(problem, params, options);
  Unfinished state =
      checkpoints.resume({.link = Link::average,
                          .base_scores = std::vector<float>(std::max<std::size_t>(problem.classes(), 1))});
  std::vector<Tree>& trees = state.ensemble.trees;
  const std::size_t wanted = state.earlier + params.n_estimators;
  ForestJob job = plan_forest(problem, params);
  const Processes processes(options.collective);
  std::size_t part = wanted;
  if (checkpoints.are_kept()) {
    const std::size_t all_threads = processes.sum(static_cast<std::size_t>(job.threads));
    part = std::max(params.n_estimators / kCheckpointedParts, all_threads);
  }
  while (trees.size() < wanted) {
    const std::size_t batch = std::min(part, wanted - trees.size());
    const auto [first, end] = processes.part_of(batch);
    job.first_tree = trees.size() + first;
    job.trees = end - first;
    const int done = static_cast<int>(trees.size()) - state.earlier;
    const auto count = [&](int own) {
      report_progress(options, {done + static_cast<int>(own * batch / job.trees), params.n_estimators});
    };
    std::vector<Tree> grown = job.trees > 0 ? backend.grow_forest(job, count) : std::vector<Tree>();
    std::ranges::move(gather_trees(std::move(grown), processes), std::back_inserter(trees));
    checkpoints.save(state, trees.size() == wanted);
  }
  return std::move(state.ensemble);
}

Matrix predict_out_of_bag(const Ensemble& forest, const Problem& problem, const Params& params,
                          MatrixView given) {
  constexpr std::size_t kBlockRows = 2048;
  const Bagging bagging(problem, params);
  Matrix sums{given.rows, forest.outputs()};
  std::vector<float> voters(given.rows);
  const WalkedTrees trees(forest.trees, forest.outputs());
  FloatRows packed;
  packed.assign(given);
  Samples samples;
  for (std::size_t number = 0; number < forest.trees.size(); ++number) {
    std::vector<bool> drawn(given.rows);
    bagging.draw(number, samples);
    for (const std::uint32_t row : samples.rows) drawn[problem.given_row(row)] = true;
    parallel_blocks(given.rows, kBlockRows, resolve_threads(params.threads),
                    [&](std::size_t begin, std::size_t end, int) {
                      std::vector<std::uint32_t> rows;
                      for (std::size_t row = begin; row < end; ++row) {
                        if (drawn[row]) continue;
                        rows.push_back(row);
                        ++voters[row];
                      }
                      if (!rows.empty())
                        trees.add_one(number, packed, rows, sums.values.data(), sums.columns);
                    });
  }
  for (std::size_t row = 0; row < given.rows; ++row) {
    for (float& sum : sums.row(row)) sum = voters[row] > 0 ? sum / voters[row] : NAN;
  }
  return sums;
}

}  // namespace tussock
