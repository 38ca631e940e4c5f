// Successive halving, with folds as the resource. A bracket of candidates is tried on a fold or two, its best
// third on more, and the best third of those on all. Later brackets are drawn near the best so far.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "search_space.h"
#include "trial.h"

namespace tussock {

/// A candidate's result over some folds.
struct Standing {
  Candidate candidate = {};
  double loss = 0;
  std::size_t rounds = 0;  ///< With the least mean loss, if their number was open; otherwise 0.
  double seconds = 0;      ///< For those rounds, or the whole model, on one fold.
  bool cut_short = false;
  std::string metric = {};  ///< These two are as in Trial.
  double sign = 1;
};

/// Of the seconds of a fold, what the two final models take: they have a quarter and a half more rows.
constexpr double final_cost(bool side_by_side) { return side_by_side ? 1.9 : 3.3; }

class Halving {
 public:
  /// `options.seconds` may be infinite.
  Halving(const Examples& examples, const SearchSpace& space, const TuneOptions& options);

  /// Best first. Empty if time ran out before any candidate had a result.
  std::vector<Standing> run();

  /// Whether fits run at once with a thread each, rather than in turn with all threads.
  bool side_by_side() const { return side_by_side_; }
  TrainingPlan plan(const ParameterList& settings) const;

  std::size_t trials() const;
  std::size_t fits() const { return fits_; }

 private:
  std::vector<Candidate> draw_bracket();
  void run_bracket(std::vector<Candidate> entrants);
  void run_missing(std::span<const Candidate> candidates, std::span<const std::size_t> folds);
  /// Best first, without those that lack a result.
  std::vector<Standing> rank(std::span<const Candidate> candidates, std::span<const std::size_t> folds) const;
  bool has_open_rounds(const Candidate& candidate) const;
  bool is_over() const { return seconds_since(options_.start) + reserved_seconds_ > options_.seconds; }
  void report_progress() const;

  const SearchSpace& space_;
  const TuneOptions& options_;
  const Recipe* recipe_;
  TrainingPlan base_;
  bool side_by_side_;
  std::vector<std::unique_ptr<const Fold>> folds_;
  std::map<Candidate, std::vector<std::optional<Trial>>> results_;  ///< By fold.
  std::vector<Standing> leaders_;
  std::size_t brackets_ = 0;
  std::uint64_t draws_ = 0;
  std::size_t fits_ = 0;
  double reserved_seconds_ = 0;  ///< For the final models.
  std::mutex mutex_;
};

}  // namespace tussock
