#include "train/bagging.h"

#include <algorithm>
#include <numeric>

#include "fail.h"
#include "train/backend.h"

namespace tussock {

Bagging::Bagging(const Problem& problem, const Params& params)
    : data_(problem.training()), seed_(params.seed), order_(data_.labels.size()) {
  if (params.bootstrap == Bootstrap::balanced && problem.classes() == 0) {
    fail_usage("bootstrap balanced has no meaning in regression");
  }
  if (params.bootstrap == Bootstrap::off && params.max_samples != 1) {
    fail_usage("max_samples would do nothing without the bootstrap");
  }
  const auto class_of = [&](std::size_t row) {
    return problem.classes() == 0 ? 0 : static_cast<std::size_t>(data_.labels[row]);
  };
  std::vector<std::uint32_t> sizes(std::max<std::size_t>(problem.classes(), 1));
  for (std::size_t row = 0; row < order_.size(); ++row) ++sizes[class_of(row)];
  std::vector<std::uint32_t> places(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), places.begin(), 0U);

  const auto rows = static_cast<std::uint32_t>(order_.size());
  if (params.bootstrap == Bootstrap::on) strata_ = {{0, rows, share_of(params.max_samples, rows)}};
  if (params.bootstrap == Bootstrap::balanced) {
    std::uint32_t smallest = rows;
    for (const std::uint32_t size : sizes) smallest = size > 0 ? std::min(smallest, size) : smallest;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (sizes[k] > 0) strata_.push_back({places[k], sizes[k], share_of(params.max_samples, smallest)});
    }
  }
  for (std::uint32_t row = 0; row < rows; ++row) order_[places[class_of(row)]++] = row;
}

std::uint64_t Bagging::key_of_tree(std::size_t tree) const { return tree_key(seed_, tree); }

std::size_t Bagging::most_samples() const {
  std::size_t draws = 0;
  for (const Stratum& stratum : strata_) draws += stratum.draws;
  return strata_.empty() ? order_.size() : draws;
}

void Bagging::draw(std::size_t tree, Samples& samples) const {
  std::vector<std::uint32_t>& rows = samples.rows;
  // `rows` first holds the number of draws at each place of order_, and is then packed in place.
  rows.assign(order_.size(), strata_.empty() ? 1 : 0);
  const std::uint64_t key = key_for(key_of_tree(tree), Draw::rows);
  for (const Stratum stratum : strata_) {
    for (std::uint32_t draw = 0; draw < stratum.draws; ++draw) {
      ++rows[stratum.begin + random_below(key, stratum.begin + draw, stratum.size)];
    }
  }
  const std::size_t count = rows.size() - std::ranges::count(rows, 0U);
  samples.weights.resize(count);
  samples.labels.resize(count);
  for (std::size_t place = 0, kept = 0; kept < count; ++place) {
    const std::uint32_t draws = rows[place];
    rows[kept] = order_[place];
    samples.weights[kept] = static_cast<float>(draws);
    kept += draws > 0 ? 1 : 0;
  }
  rows.resize(count);
  for (std::size_t at = 0; at < count; ++at) samples.labels[at] = data_.labels[rows[at]];
  for (std::size_t at = 0; at < count && !data_.weights.empty(); ++at)
    samples.weights[at] *= data_.weights[rows[at]];
}

}  // namespace tussock
