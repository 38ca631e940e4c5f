#include "train/whole_data.h"

#include <sys/resource.h>
#include <unistd.h>

#include "data/device_reader.h"
#include "fail.h"

namespace tussock {
namespace {

void check_fits(MatrixView own, const Processes& processes) {
  // A dense cell is a float and two codes; a sparse entry is kept by row and by column, and coded.
  constexpr double kCellBytes = 6;
  constexpr double kEntryBytes = 28;
  constexpr double kRowBytes = 48;
  const double needed =
      static_cast<double>(processes.sum(own.entry_count())) * (own.is_sparse() ? kEntryBytes : kCellBytes) +
      static_cast<double>(processes.sum(own.rows)) * kRowBytes;
  rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  const auto usable = static_cast<double>(std::min<std::size_t>(
      sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / processes.on_this_machine(), limit.rlim_cur));
  if (needed <= usable) return;
  fail_data(
      "a forest needs all rows in every process, about {:.3g} GB, but process {} may use {:.3g} GB; start "
      "one "
      "process a machine, or use learner boost, which divides the rows",
      needed / 1e9, processes.rank(), usable / 1e9);
}

}  // namespace

WholeData::WholeData(const Dataset& own, const Processes& processes) : is_sparse_(own.features.is_sparse()) {
  const MatrixView features = own.features;
  require_on_host(features);
  check_sparse(features);
  check_fits(features, processes);
  labels_ = processes.gather(own.labels);
  weights_ = processes.gather(own.weights);
  std::vector<std::size_t> rows(features.rows);
  std::iota(rows.begin(), rows.end(), 0);
  if (!is_sparse_) {
    dense_ = {processes.sum(features.rows), features.columns,
              processes.gather(take_rows(features, rows).values)};
    return;
  }
  SparseMatrix part = take_sparse_rows(features, rows);
  const auto earlier_entries = static_cast<std::int64_t>(processes.share(part.values.size()).first);
  for (std::int64_t& start : part.row_starts) start += earlier_entries;
  sparse_ = {features.columns,
             processes.gather(std::span(part.row_starts).subspan(processes.rank() == 0 ? 0 : 1)),
             processes.gather(part.column_indices), processes.gather(part.values)};
}

std::vector<Tree> gather_trees(std::vector<Tree> own, const Processes& processes) {
  if (!processes.are_several()) return own;
  std::vector<Tree> all(processes.sum(own.size()));
  const auto gather = [&]<class List>(List Tree::* member) {
    std::vector<List> lists;
    lists.reserve(own.size());
    for (Tree& tree : own) lists.push_back(std::move(tree.*member));
    lists = processes.gather_lists(lists);
    for (std::size_t at = 0; at < all.size(); ++at) all[at].*member = std::move(lists[at]);
  };
  gather(&Tree::nodes);
  gather(&Tree::gains);
  gather(&Tree::covers);
  gather(&Tree::leaf_vectors);

  std::vector<std::size_t> set_counts;
  std::vector<std::vector<std::uint32_t>> sets;
  for (const Tree& tree : own) {
    set_counts.push_back(tree.category_sets.size());
    sets.insert(sets.end(), tree.category_sets.begin(), tree.category_sets.end());
  }
  set_counts = processes.gather(set_counts);
  sets = processes.gather_lists(sets);
  for (std::size_t at = 0, first = 0; at < all.size(); first += set_counts[at++])
    all[at].category_sets.assign(sets.data() + first, sets.data() + first + set_counts[at]);
  return all;
}

}  // namespace tussock
