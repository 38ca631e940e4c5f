// The search for many dimensions, where no tree can prune. Dot products, as fast as a matrix product, give a
// lower bound on every distance. Each pair is multiplied once and serves both its rows, and exact distances
// wait until the end, when only a shortlist is left.
#pragma once

#include <vector>

#include "search_space.h"
#include "shortlists.h"

namespace tussock::neighbors {

class PairScreen {
 public:
  PairScreen(const SearchSpace& space, std::span<const std::uint32_t> queries, std::size_t k, int threads);

  /// Offers `nearest` the shortlist of its query. Returns false if a row beyond the list could still be one
  /// of its k, as happens among many ties.
  bool search(Nearest& nearest) const;

 private:
  /// Rows with the queries first, so that blocks without a query never meet each other.
  struct Order {
    Order(std::size_t count, std::span<const std::uint32_t> queries);

    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> places;  ///< The inverse of `rows`.
    std::size_t query_count = 0;
  };

  Order order_;
  Shortlists shortlists_;
};

}  // namespace tussock::neighbors
