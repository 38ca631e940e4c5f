#pragma once

#include <chrono>

#include "train/validation.h"

namespace tussock {

/// An ensemble in the making, which is all that training needs in order to go on.
struct Unfinished {
  Ensemble ensemble;
  int earlier = 0;  ///< The rounds, or trees of a forest, that came from TrainOptions::start_from.
  BestRound best = {};
};

/// Where training starts from, and where it leaves its progress. A checkpoint is a model file whose
/// parameters also hold the state of early stopping, and a fingerprint of everything that decides the model.
class Checkpoints {
 public:
  Checkpoints(const Problem& problem, const Params& params, const TrainOptions& options);

  /// `fresh` with the trees of the checkpoint, or else of the model to start from, if there is either.
  Unfinished resume(Ensemble fresh) const;

  bool are_kept() const { return !options_.checkpoint.empty(); }
  /// Does nothing if the last was written less than TrainOptions::checkpoint_seconds ago, unless this is the
  /// end.
  void save(const Unfinished& state, bool is_last);

 private:
  const Problem& problem_;
  const Params& params_;
  const TrainOptions& options_;
  std::string fingerprint_;
  std::chrono::steady_clock::time_point last_saved_ = std::chrono::steady_clock::now();
};

}  // namespace tussock
