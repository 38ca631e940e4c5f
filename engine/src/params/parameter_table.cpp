// Every training parameter is declared here once: name, aliases, range and help. Its default is the
// initialiser in Params.
#include <algorithm>

#include "params/fields.h"
#include "tussock/spelling.h"

namespace tussock {
namespace {

constexpr double kUnbounded = std::numeric_limits<float>::max();

/// Whose models a parameter shapes.
enum class Scope { both, boost, forest, neither };

struct Parameter {
  std::string name;
  std::vector<std::string> aliases;
  Field field;
  std::string help;
  Scope scope = Scope::both;

  bool shapes(Learner learner) const {
    return scope == Scope::both || scope == (learner == Learner::boost ? Scope::boost : Scope::forest);
  }
};

/// A metric's name, which for a metric of queries may end in @ and the number of top rows that count.
Field metric_field() {
  const Field plain = choice(&Params::eval_metric,
                             {{"auto", Metric::automatic},
                              {"rmse", Metric::rmse},
                              {"mae", Metric::mae},
                              {"mphe", Metric::pseudo_huber},
                              {"quantile", Metric::quantile},
                              {"poisson-nloglik", Metric::poisson},
                              {"gamma-deviance", Metric::gamma_deviance},
                              {"tweedie-nloglik", Metric::tweedie},
                              {"logloss", Metric::log_loss},
                              {"error", Metric::error},
                              {"auc", Metric::auc},
                              {"aucpr", Metric::auc_pr},
                              {"ndcg", Metric::ndcg},
                              {"map", Metric::map}},
                             {{"mlogloss", Metric::log_loss}, {"merror", Metric::error}});
  return {plain.accepted + ", ndcg@K, map@K",
          [plain](Params& params, std::string_view text) {
            const std::size_t at = text.find('@');
            params.eval_at = 0;
            if (!plain.parse(params, text.substr(0, at))) return false;
            return at == std::string_view::npos ||
                   (is_of_queries(params.eval_metric) &&
                    parse_number(text.substr(at + 1), params.eval_at, 1, 1e9));
          },
          [plain](const Params& params) {
            return plain.print(params) + (params.eval_at != 0 ? fmt::format("@{}", params.eval_at) : "");
          }};
}

std::vector<Parameter> declare_parameters() {
  const auto fraction = [](double Params::* member) { return number(member, 0, 1, Lowest::excluded); };
  const auto amount = [](double Params::* member) { return number(member, 0, kUnbounded); };
  // clang-format off
  return {
      {"learner", {}, choice(&Params::learner, {{"boost", Learner::boost}, {"forest", Learner::forest}}),
       "Gradient boosting, or a random forest of CART trees"},
      {"objective", {},
       choice(&Params::objective, {{"auto", Objective::automatic},
                                   {"reg:squarederror", Objective::squared_error},
                                   {"binary:logistic", Objective::logistic},
                                   {"multi:softprob", Objective::softmax},
                                   {"reg:absoluteerror", Objective::absolute_error},
                                   {"reg:pseudohubererror", Objective::pseudo_huber},
                                   {"reg:quantileerror", Objective::quantile},
                                   {"count:poisson", Objective::poisson},
                                   {"reg:gamma", Objective::gamma},
                                   {"reg:tweedie", Objective::tweedie},
                                   {"rank:ndcg", Objective::rank_ndcg},
                                   {"rank:map", Objective::rank_map},
                                   {"rank:pairwise", Objective::rank_pairwise}},
                                  {{"squared_error", Objective::squared_error},
                                   {"reg:linear", Objective::squared_error},
                                   {"regression", Objective::squared_error},
                                   {"logistic", Objective::logistic},
                                   {"multi:softmax", Objective::softmax},
                                   {"softmax", Objective::softmax}}),
       "The loss to minimise; auto chooses from the labels"},
      {"n_estimators", {"num_boost_round", "num_round"}, number(&Params::n_estimators, 1, 1e6),
       "Boosting rounds, or trees in a forest"},
      {"learning_rate", {"eta"}, number(&Params::learning_rate, 0, kUnbounded, Lowest::excluded),
       "The factor on each tree's leaves", Scope::boost},
      {"max_depth", {}, optional_field(&Params::max_depth, 0, 1e6),
       "Most splits from root to leaf; 0 is no limit; auto is 6 in boosting and no limit in a forest"},
      {"max_leaves", {"max_leaf_nodes"}, number(&Params::max_leaves, 0, 1e9),
       "Most leaves in a tree; 0 is no limit"},
      {"grow_policy", {},
       choice(&Params::grow_policy, {{"depthwise", GrowPolicy::depthwise}, {"lossguide", GrowPolicy::leafwise}},
                                    {{"leafwise", GrowPolicy::leafwise}}),
       "Which leaf splits next under max_leaves: the shallowest, or the one that gains most", Scope::boost},
      {"max_bin", {"max_bins"}, optional_field(&Params::max_bin, 2, 65536),
       "Most bins for a feature; auto is 256, but a forest on up to 4,096 rows gives every value its own"},
      {"splitter", {}, choice(&Params::splitter, {{"best", Splitter::best}, {"random", Splitter::random}}),
       "Try every threshold of a feature, or one at random"},
      {"reg_lambda", {"lambda", "l2_regularization"}, amount(&Params::reg_lambda), "L2 penalty on leaf values", Scope::boost},
      {"reg_alpha", {"alpha"}, amount(&Params::reg_alpha), "L1 penalty on leaf values", Scope::boost},
      {"gamma", {"min_split_loss"}, amount(&Params::gamma), "Least gain for a split, on XGBoost's scale", Scope::boost},
      {"min_child_weight", {}, amount(&Params::min_child_weight), "Least sum of hessians in a leaf", Scope::boost},
      {"min_samples_leaf", {"min_child_samples", "min_data_in_leaf"}, number(&Params::min_samples_leaf, 1, 1e9),
       "Fewest training rows in a leaf"},
      {"max_delta_step", {}, amount(&Params::max_delta_step),
       "Largest leaf value before the learning rate; 0 is no limit", Scope::boost},
      {"subsample", {}, fraction(&Params::subsample), "The chance that a tree sees each row", Scope::boost},
      {"colsample_bytree", {}, fraction(&Params::colsample_bytree), "The share of features that a tree sees", Scope::boost},
      {"colsample_bylevel", {}, fraction(&Params::colsample_bylevel),
       "The share of the tree's features that a level sees", Scope::boost},
      {"colsample_bynode", {}, fraction(&Params::colsample_bynode),
       "The share of the level's features that a node sees", Scope::boost},
      {"base_score", {}, optional_field(&Params::base_score, -1e38, 1e38),
       "The prediction before any tree; auto estimates it from the labels", Scope::boost},
      {"scale_pos_weight", {}, number(&Params::scale_pos_weight, 0, kUnbounded, Lowest::excluded),
       "The factor on the weights of the second of two classes", Scope::boost},
      {"class_weight", {}, text(&Params::class_weight, "balanced, or CLASS:WEIGHT,..."),
       "Factors on the weights of classes"},
      {"eval_metric", {}, metric_field(),
       "What validation sets measure; auto is the objective's own loss", Scope::boost},
      {"early_stopping_rounds", {}, number(&Params::early_stopping_rounds, 0, 1e6),
       "Stop after this many rounds without improvement on the last validation set; 0 never stops", Scope::boost},
      {"validation_fraction", {}, number(&Params::validation_fraction, 0, 0.9, Lowest::excluded),
       "The share of rows that early stopping holds out if there is no validation set", Scope::boost},
      {"huber_slope", {}, number(&Params::huber_slope, 0, kUnbounded, Lowest::excluded),
       "The residual at which the pseudo-Huber loss turns from square to straight", Scope::boost},
      {"quantile_alpha", {}, text(&Params::quantile_alpha, "numbers from 0 to 1, with commas"),
       "The quantiles to predict, one output for each", Scope::boost},
      {"tweedie_variance_power", {}, number(&Params::tweedie_variance_power, 1, 1.999, Lowest::excluded),
       "Near 1 the Tweedie loss is like Poisson's, and near 2 like the gamma loss", Scope::boost},
      {"lambdarank_num_pair_per_sample", {}, number(&Params::lambdarank_num_pair_per_sample, 1, 1e6),
       "Ranking compares this many of a query's top rows with all the others", Scope::boost},
      {"monotone_constraints", {}, text(&Params::monotone_constraints, "1, 0 or -1 for every feature, or FEATURE:1,..."),
       "Predictions may only rise (1) or only fall (-1) with a feature", Scope::boost},
      {"interaction_constraints", {}, text(&Params::interaction_constraints, "JSON lists of names, or of positions from 0"),
       "A path down a tree uses features of one list only", Scope::boost},
      {"max_cat_to_onehot", {}, number(&Params::max_cat_to_onehot, 1, 64),
       "A feature with fewer categories than this splits one from the rest", Scope::boost},
      {"max_cat_threshold", {}, number(&Params::max_cat_threshold, 2, 64),
       "A split sets apart fewer categories than this", Scope::boost},
      {"absent", {}, choice(&Params::absent, {{"zero", Absent::zero}, {"missing", Absent::missing}}),
       "What an entry that a sparse matrix leaves out stands for; XGBoost's rule is missing"},
      {"criterion", {},
       choice(&Params::criterion, {{"auto", Criterion::automatic}, {"gini", Criterion::gini},
                                   {"entropy", Criterion::entropy}, {"squared_error", Criterion::squared_error}},
                                  {{"log_loss", Criterion::entropy}, {"variance", Criterion::squared_error}}),
       "The impurity that splits reduce; auto is gini for classes", Scope::forest},
      {"max_features", {}, text(&Params::max_features, "auto, sqrt, log2, all, a count, or a fraction such as 0.5"),
       "Features drawn at each node; auto is sqrt for classes and all in regression", Scope::forest},
      {"bootstrap", {},
       choice(&Params::bootstrap, {{"true", Bootstrap::on}, {"false", Bootstrap::off},
                                   {"balanced", Bootstrap::balanced}}),
       "Draw each tree's rows with replacement; balanced draws as many from each class as the smallest has",
       Scope::forest},
      {"max_samples", {}, fraction(&Params::max_samples), "The factor on the number of bootstrap draws",
       Scope::forest},
      {"min_samples_split", {}, number(&Params::min_samples_split, 2, 1e9),
       "Fewest training rows in a node that splits", Scope::forest},
      {"min_impurity_decrease", {}, amount(&Params::min_impurity_decrease),
       "Least decrease in impurity for a split, times the node's share of the weight", Scope::forest},
      {"min_weight_fraction_leaf", {}, number(&Params::min_weight_fraction_leaf, 0, 0.5),
       "Least share of a tree's weight in a leaf", Scope::forest},
      {"voting", {}, choice(&Params::voting, {{"soft", Voting::soft}, {"hard", Voting::hard}},
                                             {{"average", Voting::soft}, {"majority", Voting::hard}}),
       "Average the trees' probabilities, or count their votes", Scope::forest},
      {"seed", {"random_state"}, number(&Params::seed, 0, 9e18), "Decides every random draw"},
      {"threads", {"n_jobs", "nthread"}, number(&Params::threads, -1, 1024),
       "CPU threads; 0 or -1 uses all that the process may", Scope::neither},
      {"device", {}, text(&Params::device, "cpu, cuda or cuda:N"), "Where to compute", Scope::neither},
      {"tree_method", {}, already_true({"hist", "auto"}), "Accepted for XGBoost's sake", Scope::neither},
      {"booster", {}, already_true({"gbtree"}), "Accepted for XGBoost's sake", Scope::neither},
      {"enable_categorical", {}, already_true({"true", "1"}), "Accepted for XGBoost's sake", Scope::neither},
  };
  // clang-format on
}

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> declared = declare_parameters();
  return declared;
}

void assign(const Parameter& parameter, Params& params, std::string_view value) {
  if (!parameter.field.parse(params, value)) {
    fail_usage("{} must be {}, not \"{}\"", parameter.name, parameter.field.accepted, value);
  }
}

/// Refuses settings that the others leave with nothing to do.
void check_combinations(const Params& params) {
  const Params usual;
  const auto require = [](bool is_changed, bool has_effect, const char* name, const char* need) {
    if (is_changed && !has_effect) fail_usage("{} would do nothing without {}", name, need);
  };
  const auto uses = [&](Objective objective, Metric metric) {
    return params.objective == objective || params.eval_metric == metric;
  };
  require(params.huber_slope != usual.huber_slope, uses(Objective::pseudo_huber, Metric::pseudo_huber),
          "huber_slope", "objective reg:pseudohubererror");
  require(params.quantile_alpha != usual.quantile_alpha, uses(Objective::quantile, Metric::quantile),
          "quantile_alpha", "objective reg:quantileerror");
  require(params.tweedie_variance_power != usual.tweedie_variance_power,
          uses(Objective::tweedie, Metric::tweedie), "tweedie_variance_power", "objective reg:tweedie");
  require(params.lambdarank_num_pair_per_sample != usual.lambdarank_num_pair_per_sample,
          is_ranking(params.objective), "lambdarank_num_pair_per_sample", "a ranking objective");
  require(params.validation_fraction != usual.validation_fraction, params.early_stopping_rounds > 0,
          "validation_fraction", "early_stopping_rounds");
  if (params.learner == Learner::forest && params.objective > Objective::squared_error) {
    fail_usage("a forest's only objective for amounts is reg:squarederror");
  }
}

}  // namespace

std::span<const ParameterInfo> parameter_table() {
  static const std::vector<ParameterInfo> table = [] {
    std::vector<ParameterInfo> rows;
    for (const Parameter& parameter : parameters()) {
      constexpr const char* kScopeNotes[] = {"", " (boosting)", " (forests)", ""};
      rows.push_back({parameter.name, parameter.aliases, parameter.field.accepted, parameter.field.print({}),
                      parameter.help + kScopeNotes[static_cast<int>(parameter.scope)]});
    }
    return rows;
  }();
  return table;
}

void set_parameter(Params& params, std::string_view name, std::string_view value) {
  std::string key(name);
  std::ranges::replace(key, '-', '_');
  std::vector<std::string> known;
  for (const Parameter& parameter : parameters()) {
    if (parameter.name == key || std::ranges::count(parameter.aliases, key) > 0) {
      return assign(parameter, params, value);
    }
    known.push_back(parameter.name);
    known.insert(known.end(), parameter.aliases.begin(), parameter.aliases.end());
  }
  fail_usage("unknown parameter \"{}\"{}", name, did_you_mean(key, known));
}

void check_parameters(const Params& params) {
  Params scratch;
  for (const Parameter& parameter : parameters()) {
    const std::string value = parameter.field.print(params);
    assign(parameter, scratch, value);
    if (parameter.scope != Scope::neither && !parameter.shapes(params.learner) &&
        value != parameter.field.print({})) {
      fail_usage("{} would do nothing; it is for learner {}", parameter.name,
                 parameter.scope == Scope::boost ? "boost" : "forest");
    }
  }
  check_combinations(params);
}

std::string metric_name(Metric metric, int eval_at) {
  return metric_field().print({.eval_metric = metric, .eval_at = eval_at});
}

ParameterList list_parameters(const Params& params) {
  ParameterList list;
  for (const Parameter& parameter : parameters()) {
    if (parameter.shapes(params.learner)) list.emplace_back(parameter.name, parameter.field.print(params));
  }
  return list;
}

}  // namespace tussock
