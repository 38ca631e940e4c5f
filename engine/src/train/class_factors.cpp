#include "train/class_factors.h"

#include <algorithm>
#include <sstream>

#include "fail.h"
#include "parse_text.h"
#include "tussock/spelling.h"

namespace tussock {
namespace {

/// Each class that has rows gets the same total weight, and the grand total is unchanged.
std::vector<double> balancing_factors(const Problem& problem) {
  std::vector<double> factors = class_totals(problem);
  const double share = total_weight(problem.training(), problem.holders()) /
                       static_cast<double>(factors.size() - std::ranges::count(factors, 0.0));
  for (double& factor : factors) factor = factor > 0 ? share / factor : 0;
  return factors;
}

/// Reads CLASS:WEIGHT,... A class that is not listed has weight 1.
std::vector<double> listed_factors(const std::string& list, const std::vector<std::string>& classes) {
  std::vector<double> factors(classes.size(), 1);
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::size_t colon = entry.rfind(':');
    double factor = 0;
    if (colon == std::string::npos ||
        !parse_number(std::string_view(entry).substr(colon + 1), factor, 0, 1e30)) {
      fail_usage("class_weight must be balanced or CLASS:WEIGHT,... with weights from 0 up, not \"{}\"",
                 entry);
    }
    const std::string name = entry.substr(0, colon);
    const auto found = std::ranges::find(classes, name);
    if (found == classes.end()) {
      fail_usage("class_weight: there is no class \"{}\"{}", name, did_you_mean(name, classes));
    }
    factors[found - classes.begin()] = factor;
  }
  return factors;
}

}  // namespace

std::vector<double> class_factors(const Problem& problem, const Params& params) {
  if (params.scale_pos_weight != 1 && problem.classes() != 2) {
    fail_usage("scale_pos_weight needs exactly two classes; use class_weight for more");
  }
  if (params.class_weight.empty() && params.scale_pos_weight == 1) return {};
  if (problem.classes() == 0) fail_usage("class_weight has no meaning in regression");
  std::vector<double> factors = params.class_weight == "balanced"
                                    ? balancing_factors(problem)
                                    : listed_factors(params.class_weight, problem.schema().classes);
  factors.back() *= params.scale_pos_weight;
  return factors;
}

}  // namespace tussock
