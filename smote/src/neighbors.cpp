#include "tussock/neighbors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "box_tree.h"
#include "data/device_reader.h"
#include "fail.h"
#include "pair_screen.h"
#include "parallel/parallel.h"

namespace tussock {
namespace {

using namespace neighbors;

/// Beyond this, boxes seldom rule anything out.
constexpr std::size_t kMostTreeDimensions = 16;
constexpr std::size_t kQueriesPerBlock = 128;

void check_arguments(MatrixView points, std::span<const DistanceTerm> terms,
                     std::span<const std::uint32_t> queries, std::size_t k) {
  require_on_host(points);
  if (points.is_sparse()) fail_usage("the neighbour search takes a dense matrix");
  // Within these, no square of a scaled float32 leaves the range of a double.
  const auto is_usable = [](DistanceTerm term) {
    return term.scale == 0 || (term.scale > 1e-100 && term.scale < 1e100);
  };
  if (points.columns == 0 || terms.size() != points.columns || !std::ranges::all_of(terms, is_usable)) {
    fail_usage("the neighbour search needs columns, each with a scale of 0 or from 1e-100 to 1e100");
  }
  if (points.rows > INT32_MAX) fail_data("the neighbour search takes at most {} rows", INT32_MAX);
  if (k == 0 || k >= points.rows) fail_usage("cannot find {} neighbours among {} rows", k, points.rows);
  if (std::ranges::any_of(queries, [&](std::uint32_t row) { return row >= points.rows; })) {
    fail_usage("a query of the neighbour search is not one of its {} rows", points.rows);
  }
}

}  // namespace

std::vector<std::uint32_t> nearest_neighbors(MatrixView points, std::span<const DistanceTerm> terms,
                                             std::span<const std::uint32_t> queries, std::size_t k,
                                             int threads) {
  check_arguments(points, terms, queries, k);
  threads = resolve_threads(threads);
  const SearchSpace space(points, terms, threads);
  std::vector<std::uint32_t> found(queries.size() * k);
  std::vector<std::size_t> open(queries.size());
  std::iota(open.begin(), open.end(), 0);

  // Runs `search` on the open queries, and leaves open those that it could not settle.
  const auto settle = [&](const auto& search) {
    constexpr std::size_t kSettled = SIZE_MAX;
    parallel_blocks(open.size(), kQueriesPerBlock, threads, [&](std::size_t begin, std::size_t end, int) {
      Nearest nearest(space, k);
      for (std::size_t& query : std::span(open).subspan(begin, end - begin)) {
        nearest.start(queries[query]);
        if (search(nearest)) nearest.copy_to(&found[std::exchange(query, kSettled) * k]);
      }
    });
    std::erase(open, kSettled);
  };
  if (space.rough().columns > kMostTreeDimensions) {
    const PairScreen screen(space, queries, k, threads);
    settle([&](Nearest& nearest) { return screen.search(nearest); });
  }
  if (!open.empty()) {
    const BoxTree tree(space, k);
    settle([&](Nearest& nearest) {
      tree.search(nearest);
      return true;
    });
  }
  return found;
}

}  // namespace tussock
