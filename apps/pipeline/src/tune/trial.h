// One plan, trained on one fold of the rows that a search may see.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "tussock/tune.h"

namespace tussock {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The rows whose part is `part`, and then the others.
std::pair<Examples, Examples> set_apart(const Examples& examples, std::span<const std::uint32_t> parts,
                                        std::uint32_t part);

/// Made once, so that all trials share its features and bins.
struct Fold {
  explicit Fold(std::pair<Examples, Examples> parts)
      : validation(std::move(parts.first)), training(std::move(parts.second)), bins(training.rows.matrix()) {}

  Examples validation;
  Examples training;
  BinCache bins;
};

/// More of them for few rows, whose scores are noisy, and fewer for many.
std::vector<std::unique_ptr<const Fold>> make_folds(const Examples& examples, std::int64_t seed);

struct Trial {
  /// Lower is better. One for each round if their number is open, and otherwise one for the whole model.
  std::vector<double> losses = {};
  double seconds = 0;
  bool cut_short = false;  ///< The loss was still falling.
  std::string metric = {};
  double sign = 1;  ///< Turns a loss into the metric.
};

struct TrialLimits {
  bool open_rounds = false;  ///< Boosting goes on until the loss stops falling, or for `seconds`.
  double seconds = 0;
  std::function<bool()> is_over;  ///< Abandons the trial.
};

/// Nothing if it was abandoned, or could not train its fixed rounds or trees in time.
std::optional<Trial> run_trial(const Fold& fold, TrainingPlan plan, Goal goal, const TrialLimits& limits);

}  // namespace tussock
