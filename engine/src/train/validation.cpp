#include "train/validation.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "predict/predict.h"
#include "train/coded_scores.h"
#include "train/sum_over_rows.h"
#include "tussock/metrics.h"
#include "tussock/quantiles.h"

namespace tussock {
namespace {

Metric metric_of(Objective objective, bool has_classes) {
  if (has_classes) return Metric::log_loss;
  switch (objective) {
    case Objective::absolute_error:
      return Metric::mae;
    case Objective::pseudo_huber:
      return Metric::pseudo_huber;
    case Objective::quantile:
      return Metric::quantile;
    case Objective::poisson:
      return Metric::poisson;
    case Objective::gamma:
      return Metric::gamma_deviance;
    case Objective::tweedie:
      return Metric::tweedie;
    case Objective::rank_map:
      return Metric::map;
    default:
      return is_ranking(objective) ? Metric::ndcg : Metric::rmse;
  }
}

bool is_area(Metric metric) { return metric == Metric::auc || metric == Metric::auc_pr; }

/// What the metric needs and lacks, or null.
const char* unmet_need(Metric metric, const Problem& problem, const LossPlan& loss) {
  if (metric == Metric::log_loss || metric == Metric::error || is_area(metric))
    return problem.classes() > 0 ? nullptr : "classes";
  if (is_of_queries(metric)) {
    const bool grouped =
        std::ranges::none_of(problem.validation(), [](const Dataset& set) { return set.groups.empty(); });
    return grouped && loss.base_scores.size() == 1 ? nullptr
                                                   : "one output, and the query of each validation row";
  }
  if (problem.classes() > 0) return "amounts, not classes";
  const bool of_means =
      metric == Metric::poisson || metric == Metric::gamma_deviance || metric == Metric::tweedie;
  return of_means && loss.link != Link::exponential ? "objective count:poisson, reg:gamma or reg:tweedie"
                                                    : nullptr;
}

/// The mean of ln(count!), which makes the Poisson metric a true likelihood and does not depend on the model.
double poisson_offset(const Dataset& set, const Problem& problem) {
  ExactSum sum;
  for (std::size_t at = 0; at < set.labels.size(); ++at) {
    int sign = 0;
    sum.add(lgamma_r(set.labels[at] + 1.0, &sign) *
            (set.weights.empty() ? 1 : set.weights[at / set.targets()]));
  }
  return problem.holders().sum(sum).value() / total_weight(set, problem.holders()) /
         static_cast<double>(problem.targets());
}

}  // namespace

Validation::Validation(const Problem& problem, const Params& params, const LossPlan& loss,
                       const CustomMetric& custom, int threads)
    : problem_(problem),
      loss_(loss),
      custom_(custom),
      threads_(threads),
      metric_(params.eval_metric == Metric::automatic ? metric_of(params.objective, problem.classes() > 0)
                                                      : params.eval_metric),
      depth_(params.eval_at),
      name_(custom.measure ? custom.name : tussock::metric_name(metric_, params.eval_at)),
      values_(problem.validation().size()) {
  if (custom.measure) return;
  if (const char* need = unmet_need(metric_, problem, loss))
    fail_usage("eval_metric {} needs {}", name_, need);
  if (is_area(metric_) || is_of_queries(metric_)) return;
  if (metric_ == Metric::quantile) {
    quantiles_ = parse_quantiles(params.quantile_alpha);
    quantiles_.resize(loss.base_scores.size(), quantiles_.front());
  }
  row_metric_ = {
      metric_,
      loss.link == Link::exponential,
      static_cast<float>(metric_ == Metric::tweedie ? params.tweedie_variance_power : params.huber_slope),
      static_cast<int>(loss.base_scores.size()),
      static_cast<int>(problem.targets()),
      quantiles_.data()};
  for (const Dataset& set : problem.validation()) {
    weights_.push_back(total_weight(set, problem.holders()));
    offsets_.push_back(metric_ == Metric::poisson ? poisson_offset(set, problem) : 0);
  }
}

double Validation::mean_of(const ExactSum& sum, std::size_t set) const {
  const double mean = problem_.holders().sum(sum).value() / weights_[set];
  return metric_ == Metric::rmse ? std::sqrt(mean) : mean;
}

double Validation::measure_order(const Dataset& rows, MatrixView scores) const {
  if (is_of_queries(metric_)) {
    const RankedRows ranked{{static_cast<const float*>(scores.data.address), scores.rows},
                            rows.labels,
                            rows.groups,
                            rows.weights};
    return metric_ == Metric::ndcg ? ndcg(ranked, depth_) : mean_average_precision(ranked, depth_);
  }
  Matrix linked{scores.rows, scores.columns};
  copy_rows(scores, linked.values.data());
  for (std::size_t row = 0; linked.columns > 1 && row < linked.rows; ++row) {
    softmax<1>(&linked(row, 0), &linked(row, 0), 1, static_cast<int>(linked.columns));
  }
  const Processes& holders = problem_.holders();
  linked = {holders.sum(linked.rows), linked.columns, holders.gather(linked.values)};
  const double area = (metric_ == Metric::auc ? roc_auc : precision_recall_auc)(
      linked, holders.gather(rows.labels), holders.gather(rows.weights));
  if (std::isnan(area)) fail_data("eval_metric {} needs two classes in each validation set", name_);
  return area;
}

double Validation::measure(std::size_t set) const {
  const Dataset& data = problem_.validation()[set];
  const std::size_t rows = data.features.rows;
  const float* scores = host_sets_[set].scores.data();
  const MatrixView margins{scores, rows, loss_.base_scores.size(), 1, rows};
  if (custom_.measure) return custom_.measure(data, margins);
  if (!row_metric_) return measure_order(data, margins);
  if (metric_ == Metric::log_loss && margins.columns == 1 && data.weights.empty()) {
    // The commonest case, with nothing left in its loop to choose.
    const auto term = [scores, labels = data.labels.data()](std::size_t row) {
      return log_loss_term(scores + row, 0, 1, static_cast<int>(labels[row]));
    };
    return mean_of(sum_over_rows(rows, threads_, term), set);
  }
  const auto weighted_term = [&, metric = *row_metric_](std::size_t row) {
    const double term = metric.term(scores + row, rows, &data.labels[row * metric.targets]);
    return data.weights.empty() ? term : term * data.weights[row];
  };
  return mean_of(sum_over_rows(rows, threads_, weighted_term), set);
}

void Validation::advance(std::size_t set, std::span<const Tree> trees, const Cuts& cuts) {
  const Dataset& data = problem_.validation()[set];
  const std::size_t rows = data.features.rows;
  if (set == host_sets_.size()) {
    HostSet& made = host_sets_.emplace_back(
        HostSet{problem_.on_host(data.features), initial_scores(data, loss_.base_scores, rows)});
    if (const std::optional<Cuts> own = cuts_for_other_rows(made.features, cuts, threads_))
      made.coded = CodedSet{*own, CodedColumns(made.features, *own, threads_)};
  }
  HostSet& host = host_sets_[set];
  const bool by_tree = std::ssize(trees) >= threads_;
  parallel_for(trees.size(), by_tree ? threads_ : 1, [&](std::size_t at, int) {
    const int threads = by_tree ? 1 : threads_;
    if (host.coded && add_by_codes(trees[at], host.coded->columns, host.coded->cuts,
                                   host.scores.data() + trees[at].output * rows, threads))
      return;
    add_trees(trees.subspan(at, 1), host.features, host.scores.data(), rows, threads);
  });
}

void Validation::record(int number, const Round& round, const Cuts& cuts) {
  if (values_.empty()) return;
  for (std::size_t set = 0; set < round.metric_sums.size(); ++set)
    values_[set] = mean_of(round.metric_sums[set], set);
  for (std::size_t set = round.metric_sums.size(); set < values_.size(); ++set) {
    advance(set, round.trees, cuts);
    values_[set] = measure(set);
  }
  const double value = values_.back();
  if (std::isnan(value)) fail_data("the metric {} is not a number in round {}", name_, number + 1);
  const bool maximised = custom_.measure ? custom_.higher_is_better : !row_metric_;
  if (best.round < 0 || (maximised ? value > best.value : value < best.value)) best = {number, value};
  // Added only now, because its last bit depends on the C library.
  for (std::size_t set = 0; set < offsets_.size(); ++set) values_[set] += offsets_[set];
}

}  // namespace tussock
