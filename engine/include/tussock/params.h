#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tussock/spelling.h"

namespace tussock {

enum class Learner { boost, forest };
enum class Objective {
  automatic,
  logistic,
  softmax,
  squared_error,
  absolute_error,
  pseudo_huber,
  quantile,
  poisson,
  gamma,
  tweedie,
  rank_ndcg,
  rank_map,
  rank_pairwise,
};
enum class GrowPolicy { depthwise, leafwise };
enum class Metric {
  automatic,
  rmse,
  mae,
  pseudo_huber,
  quantile,
  poisson,
  gamma_deviance,
  tweedie,
  log_loss,
  error,
  auc,
  auc_pr,
  ndcg,
  map
};
enum class Splitter { best, random };
enum class Criterion { automatic, gini, entropy, squared_error };
enum class Bootstrap { on, off, balanced };
enum class Voting { soft, hard };
enum class Absent { zero, missing };

/// The labels are numbers, however few distinct ones there are.
constexpr bool is_for_amounts(Objective objective) { return objective >= Objective::squared_error; }
constexpr bool is_ranking(Objective objective) { return objective >= Objective::rank_ndcg; }

constexpr bool is_of_queries(Metric metric) { return metric == Metric::ndcg || metric == Metric::map; }

/// What a max_delta_step of 0 stands for under the Poisson loss.
inline constexpr double kPoissonStep = 0.7;

/// Training parameters, under XGBoost's and scikit-learn's names. parameter_table() describes each one.
struct Params {
  Learner learner = Learner::boost;
  Objective objective = Objective::automatic;
  int n_estimators = 100;
  double learning_rate = 0.1;
  std::optional<int> max_depth = {};
  int max_leaves = 0;
  GrowPolicy grow_policy = GrowPolicy::depthwise;
  std::optional<int> max_bin = {};
  Splitter splitter = Splitter::best;
  double reg_lambda = 1;
  double reg_alpha = 0;
  double gamma = 0;
  double min_child_weight = 1;
  int min_samples_leaf = 1;
  double max_delta_step = 0;
  double subsample = 1;
  double colsample_bytree = 1;
  double colsample_bylevel = 1;
  double colsample_bynode = 1;
  std::optional<double> base_score = {};
  double scale_pos_weight = 1;
  std::string class_weight = {};
  Metric eval_metric = Metric::automatic;
  int eval_at = 0;  ///< The 10 of "ndcg@10"; 0 is every row.
  int early_stopping_rounds = 0;
  double validation_fraction = 0.1;
  double huber_slope = 1;
  std::string quantile_alpha = "0.5";
  double tweedie_variance_power = 1.5;
  int lambdarank_num_pair_per_sample = 32;
  std::string monotone_constraints = {};
  std::string interaction_constraints = {};
  int max_cat_to_onehot = 4;
  int max_cat_threshold = 64;
  Absent absent = Absent::zero;
  Criterion criterion = Criterion::automatic;
  std::string max_features = "auto";
  Bootstrap bootstrap = Bootstrap::on;
  double max_samples = 1;
  int min_samples_split = 2;
  double min_impurity_decrease = 0;
  double min_weight_fraction_leaf = 0;
  Voting voting = Voting::soft;
  std::int64_t seed = 42;
  int threads = 0;
  std::string device = "cpu";
};

/// One row of the table that yields flags, help and configuration keys.
struct ParameterInfo {
  std::string name;
  std::vector<std::string> aliases;
  std::string accepted;  ///< In words, such as "a number from 0 to 1".
  std::string default_value;
  std::string help;
};

std::span<const ParameterInfo> parameter_table();

/// Sets a parameter from text, by its name or an alias; dashes count as underscores. Throws a usage
/// Error for a bad value, and for an unknown name, which it answers with the nearest known one.
void set_parameter(Params& params, std::string_view name, std::string_view value);

/// Throws a usage Error naming the first parameter that is out of range, or is set but means nothing to
/// the learner.
void check_parameters(const Params& params);

using ParameterList = std::vector<std::pair<std::string, std::string>>;

/// The parameters that shape a model, as text that set_parameter() accepts. Leaves out threads, device
/// and the other learner's.
ParameterList list_parameters(const Params& params);

/// As eval_metric spells it.
std::string metric_name(Metric metric, int eval_at = 0);

}  // namespace tussock
