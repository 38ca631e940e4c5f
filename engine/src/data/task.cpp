// Decides whether numeric labels are classes or regression targets.
#include <algorithm>
#include <cmath>

#include "data/place_of.h"
#include "fail.h"
#include "parallel/processes.h"
#include "tussock/schema.h"

namespace tussock {
namespace {

constexpr std::size_t kMostObviousClasses = 32;
constexpr std::size_t kMostAmbiguousClasses = 1000;
constexpr std::size_t kMostClasses = 10'000;

/// In ascending order; stops once there are more than `limit`.
std::vector<float> distinct_values(std::span<const float> labels, std::size_t limit) {
  std::vector<float> distinct;
  for (const float label : labels) {
    if (!distinct.empty() && distinct[place_of<float>(label, distinct)] == label) continue;
    distinct.insert(std::ranges::lower_bound(distinct, label), label + 0.0F);  // Adding zero turns -0 into 0.
    if (distinct.size() > limit) break;
  }
  return distinct;
}

bool is_integer(float value) { return value == std::trunc(value); }

}  // namespace

std::vector<std::string> encode_classes(std::span<float> labels, Objective objective,
                                        Collective* collective) {
  if (is_for_amounts(objective)) return {};
  const bool automatic = objective == Objective::automatic;
  const std::size_t limit = automatic ? kMostAmbiguousClasses : kMostClasses;
  const std::vector<float> values =
      distinct_values(Processes(collective).gather(distinct_values(labels, limit)), limit);
  if (automatic) {
    if (values.size() > kMostAmbiguousClasses || !std::ranges::all_of(values, is_integer)) return {};
    if (values.size() > kMostObviousClasses) {
      fail_usage(
          "the label has {} distinct integers, which could be classes or amounts; set --objective to "
          "multi:softprob or reg:squarederror",
          values.size());
    }
  } else if (values.size() > kMostClasses) {
    fail_data("the label has more than {} classes; for amounts set --objective to reg:squarederror",
              kMostClasses);
  }
  for (float& label : labels) {
    label = static_cast<float>(place_of<float>(label, values));
  }
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const float value : values) names.push_back(fmt::format("{}", value));
  return names;
}

}  // namespace tussock
