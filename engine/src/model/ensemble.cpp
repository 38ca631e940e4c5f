#include <algorithm>

#include "parse_text.h"
#include "tussock/tree.h"

namespace tussock {

std::string_view Ensemble::parameter(std::string_view key) const {
  const auto found = std::ranges::find(parameters, key, &ParameterList::value_type::first);
  return found == parameters.end() ? std::string_view() : found->second;
}

std::size_t Ensemble::trees_per_round() const {
  std::size_t parallel = 0;
  if (!parse_number(parameter("num_parallel_tree"), parallel, 1, 1e9)) parallel = 1;
  const bool tree_for_each_output =
      link != Link::average && (trees.empty() || trees.front().leaf_vectors.empty());
  return parallel * (tree_for_each_output ? outputs() : 1);
}

}  // namespace tussock
