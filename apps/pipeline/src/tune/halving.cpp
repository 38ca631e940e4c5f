#include "halving.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

constexpr std::size_t kBracketSize = 12;
constexpr std::size_t kThinning = 3;
constexpr std::size_t kMostLeaders = 8;
/// No fit may take more than this share of the time, so that a slow candidate cannot use it all.
constexpr double kMostShareOfOneFit = 0.08;
/// Keeps these draws apart from those that the same seed gives splits and trees.
constexpr std::uint64_t kSearchDraws = 0x74756e65;

/// Boosting stops at other rounds in each fold. Choosing one number for all keeps luck out of the loss.
Standing stand(const Candidate& candidate, std::span<const Trial* const> trials, bool open_rounds) {
  Standing standing{.candidate = candidate, .metric = trials.front()->metric, .sign = trials.front()->sign};
  const auto count = static_cast<double>(trials.size());
  std::size_t length = 0;
  for (const Trial* trial : trials) length = std::max(length, trial->losses.size());
  std::vector<double> means(length);
  for (const Trial* trial : trials) {
    for (std::size_t round = 0; round < length; ++round)
      means[round] += trial->losses[std::min(round, trial->losses.size() - 1)] / count;
    standing.seconds += trial->seconds / static_cast<double>(trial->losses.size()) / count;
    standing.cut_short = standing.cut_short || trial->cut_short;
  }
  const auto best = std::ranges::min_element(means);
  standing.loss = *best;
  if (!open_rounds) return standing;
  standing.rounds = best - means.begin() + 1;
  standing.seconds *= static_cast<double>(standing.rounds);
  return standing;
}

}  // namespace

Halving::Halving(const Examples& examples, const SearchSpace& space, const TuneOptions& options)
    : space_(space),
      options_(options),
      recipe_(examples.recipe ? &find_recipe(examples.recipe->name) : nullptr),
      base_(make_plan(recipe_, space.choices({}))),
      side_by_side_(trains_side_by_side(examples, base_, kBracketSize)),
      folds_(make_folds(examples, base_.params.seed)),
      reserved_seconds_(std::isfinite(options.seconds) ? 2 * kMostShareOfOneFit * options.seconds : 0) {}

TrainingPlan Halving::plan(const ParameterList& settings) const {
  TrainingChoices choices = space_.choices(settings);
  if (side_by_side_) choices.parameters.emplace_back("threads", "1");
  return make_plan(recipe_, choices);
}

bool Halving::has_open_rounds(const Candidate& candidate) const {
  return !candidate.steps.empty() && candidate.learner == Learner::boost && !space_.is_given("n_estimators");
}

std::size_t Halving::trials() const {
  return std::ranges::count_if(results_, [](const auto& entry) {
    return std::ranges::any_of(entry.second, &std::optional<Trial>::has_value);
  });
}

void Halving::report_progress() const {
  constexpr int kSteps = 1000;
  const double of_trials =
      options_.trials > 0 ? static_cast<double>(results_.size()) / (options_.trials + 1) : 0;
  const double done = std::max(seconds_since(options_.start) / options_.seconds, of_trials);
  if (options_.on_progress) options_.on_progress({static_cast<int>(std::min(done, 1.0) * kSteps), kSteps});
}

void Halving::run_missing(std::span<const Candidate> candidates, std::span<const std::size_t> folds) {
  std::vector<std::pair<const Candidate*, std::size_t>> jobs;
  for (const Candidate& candidate : candidates) {
    for (const std::size_t fold : folds) {
      if (!results_.at(candidate)[fold]) jobs.emplace_back(&candidate, fold);
    }
  }
  parallel_for(jobs.size(), side_by_side_ ? resolve_threads(base_.params.threads) : 1,
               [&](std::size_t job, int) {
                 if (is_over()) return;
                 const auto [candidate, fold] = jobs[job];
                 const TrialLimits limits{has_open_rounds(*candidate), kMostShareOfOneFit * options_.seconds,
                                          [this] { return is_over(); }};
                 try {
                   results_.at(*candidate)[fold] =
                       run_trial(*folds_[fold], plan(space_.settings(*candidate)), options_.goal, limits);
                 } catch (const Error& error) {
                   // What the user asked for must train. A guess may fail, as SMOTE does on a class of one
                   // row.
                   if (candidate->steps.empty() || error.kind() == Error::Kind::device) throw;
                 }
                 const std::lock_guard lock(mutex_);
                 ++fits_;
                 report_progress();
               });
}

std::vector<Standing> Halving::rank(std::span<const Candidate> candidates,
                                    std::span<const std::size_t> folds) const {
  std::vector<Standing> standings;
  for (const Candidate& candidate : candidates) {
    std::vector<const Trial*> trials;
    for (const std::size_t fold : folds) {
      if (const std::optional<Trial>& trial = results_.at(candidate)[fold]) trials.push_back(&*trial);
    }
    if (trials.size() == folds.size())
      standings.push_back(stand(candidate, trials, has_open_rounds(candidate)));
  }
  std::ranges::stable_sort(standings, {}, &Standing::loss);
  return standings;
}

void Halving::run_bracket(std::vector<Candidate> entrants) {
  // Each bracket starts on another fold, so that none decides every first cut.
  const std::size_t all = folds_.size();
  std::vector<std::size_t> order(all);
  for (std::size_t at = 0; at < all; ++at) order[at] = (brackets_ + at) % all;
  const bool is_first = brackets_++ == 0;
  for (const std::size_t count :
       {std::max<std::size_t>(all / 7, 1), std::max<std::size_t>(all / kThinning, 2), all}) {
    const std::span<const std::size_t> folds = std::span(order).first(count);
    run_missing(entrants, folds);
    std::vector<Standing> standings = rank(entrants, folds);
    if (standings.empty()) return;
    if (is_first) {
      leaders_ = standings;
    } else if (count == all) {
      leaders_.insert(leaders_.end(), standings.begin(), standings.end());
      std::ranges::stable_sort(leaders_, {}, &Standing::loss);
      leaders_.resize(std::min(leaders_.size(), kMostLeaders));
    }
    // Enough to train the leader with a third of its rate, if that leaves the search most of the time.
    const double at_its_rate = final_cost(side_by_side_) * leaders_.front().seconds;
    reserved_seconds_ = std::max(at_its_rate, std::min(3 * at_its_rate, 0.3 * options_.seconds));
    if (count == all) return;
    entrants.resize(ceil_divide(standings.size(), kThinning));
    std::ranges::transform(std::span(standings).first(entrants.size()), entrants.begin(),
                           &Standing::candidate);
  }
}

std::vector<Candidate> Halving::draw_bracket() {
  constexpr std::size_t kMostDraws = 50 * kBracketSize;
  std::vector<Candidate> bracket;
  const auto enter = [&](const Candidate& candidate) {
    const bool has_room =
        bracket.size() < kBracketSize && (options_.trials == 0 || std::ssize(results_) < options_.trials);
    if (has_room && results_.try_emplace(candidate, folds_.size()).second) bracket.push_back(candidate);
  };
  const std::vector<Candidate> starts = space_.starts();
  std::ranges::for_each(starts, enter);
  for (std::size_t draw = 0; !leaders_.empty() && draw < kMostDraws && bracket.size() < kBracketSize;
       ++draw) {
    const std::uint64_t key = derive_key(derive_key(base_.params.seed, kSearchDraws), draws_++);
    // The square favours the first leaders. The defaults stand on no ladder, so a start takes their place.
    const float place = random_fraction(key, 0);
    const Candidate& leader =
        leaders_[static_cast<std::size_t>(place * place * static_cast<float>(leaders_.size()))].candidate;
    enter(space_.neighbour(leader.steps.empty() ? starts[random_below(key, 1, starts.size())] : leader,
                           derive_key(key, 0)));
  }
  return bracket;
}

std::vector<Standing> Halving::run() {
  while (!is_over() && (brackets_ == 0 || !leaders_.empty())) {
    const std::vector<Candidate> bracket = draw_bracket();
    if (bracket.empty()) break;
    run_bracket(bracket);
  }
  return leaders_;
}

}  // namespace tussock
