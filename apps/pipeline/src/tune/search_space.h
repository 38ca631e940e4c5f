// What a search may vary. Each setting has a ladder of values, and a candidate stands on one step of each.
#pragma once

#include <cstdint>
#include <vector>

#include "tussock/fit.h"

namespace tussock {

struct Candidate {
  Learner learner = Learner::boost;
  std::vector<int> steps = {};  ///< By ladder. Empty for the defaults, as `train` would use them.

  auto operator<=>(const Candidate&) const = default;
};

class SearchSpace {
 public:
  SearchSpace(const Examples& examples, const TrainingChoices& given);

  /// The defaults, and then candidates that each suit a common kind of data.
  std::vector<Candidate> starts() const;
  Candidate neighbour(const Candidate& parent, std::uint64_t key) const;
  /// Without the number of rounds or trees.
  ParameterList settings(const Candidate& candidate) const;

  bool is_given(std::string_view name) const;
  /// The given choices, and `settings` besides.
  TrainingChoices choices(const ParameterList& settings) const;
  /// The same, as read_config() would give them, less what belongs to the machine or the search.
  ParameterList with_given(const ParameterList& settings) const;

  struct Ladder {
    std::string name;
    std::vector<std::string> values;
    std::string usual;
  };

 private:
  const std::vector<Ladder>& ladders(Learner learner) const { return ladders_[static_cast<int>(learner)]; }

  const TrainingChoices& given_;
  std::vector<Learner> learners_;
  std::vector<Ladder> ladders_[2];
};

}  // namespace tussock
