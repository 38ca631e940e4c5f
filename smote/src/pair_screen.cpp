#include "pair_screen.h"

#include "core/portable.h"
#include "kernels.h"
#include "parallel/parallel.h"

namespace tussock::neighbors {
namespace {

/// Room for the query itself and for ties.
std::size_t shortlist_length(std::size_t k) { return k + k / 2 + 5; }

}  // namespace

PairScreen::Order::Order(std::size_t count, std::span<const std::uint32_t> queries)
    : places(count, UINT32_MAX) {
  const auto place = [&](std::uint32_t row) {
    if (places[row] != UINT32_MAX) return;
    places[row] = rows.size();
    rows.push_back(row);
  };
  std::ranges::for_each(queries, place);
  query_count = rows.size();
  for (std::uint32_t row = 0; row < count; ++row) place(row);
}

PairScreen::PairScreen(const SearchSpace& space, std::span<const std::uint32_t> queries, std::size_t k,
                       int threads)
    : order_(space.rough().rows, queries),
      shortlists_(order_.query_count, order_.rows.size() + kBlockRows, shortlist_length(k)) {
  const std::size_t blocks = ceil_divide(order_.rows.size(), kBlockRows);
  const PackedRows packed(space.rough(), order_.rows, kBlockRows, 0);
  // Twice a dot product is off by at most the relative error times the sum of the two squared norms, so
  // shrinking the norms by that much makes the result a lower bound.
  std::vector<float> norms(blocks * kBlockRows, Shortlists::kInfinity);
  for (std::size_t place = 0; place < order_.rows.size(); ++place) {
    norms[place] = static_cast<float>(space.squared_norm(order_.rows[place]) * (1 - space.relative_error()));
  }
  // A round pairs the blocks whose numbers have one sum. No block is in two pairs, so lists need no locks.
  for (std::size_t round = 0; round < blocks; ++round) {
    parallel_for(ceil_divide(order_.query_count, kBlockRows), threads, [&](std::size_t block, int) {
      const std::size_t partner = (round + blocks - block) % blocks;
      if (partner < block) return;
      const std::size_t first = block * kBlockRows;
      const std::size_t count = std::min(kBlockRows, order_.query_count - first);
      screen_blocks(packed, norms.data(), first, count, partner * kBlockRows, shortlists_);
    });
  }
}

bool PairScreen::search(Nearest& nearest) const {
  for (const Shortlists::Entry entry : shortlists_.of(order_.places[nearest.query()])) {
    if (entry.bound() > nearest.reach()) return true;
    nearest.offer(order_.rows[entry.row()]);
  }
  return false;
}

}  // namespace tussock::neighbors
