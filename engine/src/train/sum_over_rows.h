#pragma once

#include <vector>

#include "core/exact_sum.h"
#include "parallel/parallel.h"

namespace tussock {

/// The sum of term(row), which is the same on any number of threads.
template <class Term>
ExactSum sum_over_rows(std::size_t rows, int threads, const Term& term) {
  constexpr std::size_t kBlockRows = 2048;
  std::vector<ExactSum> sums(threads);
  parallel_blocks(rows, kBlockRows, threads, [&](std::size_t begin, std::size_t end, int worker) {
    // The terms vectorise and the sum does not, so they are separate loops.
    double terms[kBlockRows];
    for (std::size_t row = begin; row < end; ++row) terms[row - begin] = term(row);
    for (std::size_t row = begin; row < end; ++row) sums[worker].add(terms[row - begin]);
  });
  for (int worker = 1; worker < threads; ++worker) sums.front().add(sums[worker]);
  return sums.front();
}

}  // namespace tussock
