#include "tussock/quantiles.h"

#include "fail.h"
#include "parse_text.h"

namespace tussock {

std::vector<float> parse_quantiles(const std::string& list) {
  std::vector<float> quantiles;
  for (const std::string& entry : split_list(list)) {
    float& quantile = quantiles.emplace_back();
    if (!parse_number(entry, quantile, 0, 1))
      fail_usage("quantile_alpha must list numbers from 0 to 1, not \"{}\"", entry);
  }
  if (quantiles.empty()) fail_usage("quantile_alpha must list at least one number");
  return quantiles;
}

}  // namespace tussock
