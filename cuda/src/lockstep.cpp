#include "lockstep.h"

#include "train/backend.h"

namespace tussock::cuda {

template <class T, class Change>
void Lockstep::update(Span<T> array, const Change& change) const {
  if (!processes_.are_several()) return;
  std::vector<T> copy(array.size);
  device_.download(copy, array);
  change(std::span(copy));
  device_.upload(array, copy);
}

void Lockstep::sum_words(Span<std::int64_t> words) const {
  update(words, [&](std::span<std::int64_t> copy) { processes_.sum_each(copy); });
}

void Lockstep::combine(const Growth& growth, void (*how)(std::span<Magnitudes>, const Processes&)) const {
  update(growth.reports.part(growth.first_output, growth.batch), [&](std::span<TreeReport> reports) {
    std::vector<Magnitudes> magnitudes(reports.size());
    std::ranges::transform(reports, magnitudes.begin(), &TreeReport::magnitudes);
    how(magnitudes, processes_);
    for (std::size_t tree = 0; tree < reports.size(); ++tree) reports[tree].magnitudes = magnitudes[tree];
  });
}

void Lockstep::combine_peaks(const Growth& growth) const { combine(growth, tussock::combine_peaks); }

void Lockstep::combine_coarse_sums(const Growth& growth) const {
  combine(growth, tussock::combine_coarse_sums);
}

void Lockstep::sum_roots(const Growth& growth) const {
  update(growth.trees.part(0, growth.batch), [&](std::span<TreeState> trees) {
    std::vector<Sums> roots(trees.size());
    std::ranges::transform(trees, roots.begin(), &TreeState::root);
    processes_.sum_each(std::span(roots));
    for (std::size_t tree = 0; tree < trees.size(); ++tree) trees[tree].all_roots = roots[tree];
  });
}

void Lockstep::sum_partitions(const Growth& growth) const {
  update(growth.families, [&](std::span<Family> families) {
    std::vector<std::uint64_t> dealt(families.size());
    std::ranges::transform(families, dealt.begin(), &Family::dealt);
    processes_.sum_each(std::span(dealt));
    for (std::size_t at = 0; at < families.size(); ++at) families[at].all_dealt = dealt[at];
  });
}

void Lockstep::sum_histograms(const Growth& growth) const {
  if (!processes_.are_several()) return;
  Counters counters;
  device_.download({&counters, 1}, growth.counters);
  sum_words(growth.raw_histograms.part(0, counters.jobs * growth.histogram_words()));
}

}  // namespace tussock::cuda
