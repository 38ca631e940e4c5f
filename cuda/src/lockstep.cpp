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

template <class T, class Field, class Change>
void Lockstep::update_field(Span<T> array, Field T::* from, Field T::* to, const Change& change) const {
  update(array, [&](std::span<T> elements) {
    std::vector<Field> fields(elements.size());
    std::ranges::transform(elements, fields.begin(), from);
    change(std::span(fields));
    for (std::size_t at = 0; at < elements.size(); ++at) elements[at].*to = fields[at];
  });
}

void Lockstep::sum_words(Span<std::int64_t> words) const {
  update(words, [&](std::span<std::int64_t> copy) { processes_.sum_each(copy); });
}

void Lockstep::combine(const Growth& growth, void (*how)(std::span<Magnitudes>, const Processes&)) const {
  update_field(growth.reports.part(growth.first_output, growth.batch), &TreeReport::magnitudes,
               &TreeReport::magnitudes,
               [&](std::span<Magnitudes> magnitudes) { how(magnitudes, processes_); });
}

void Lockstep::combine_peaks(const Growth& growth) const { combine(growth, tussock::combine_peaks); }

void Lockstep::combine_coarse_sums(const Growth& growth) const {
  combine(growth, tussock::combine_coarse_sums);
}

void Lockstep::sum_roots(const Growth& growth) const {
  update_field(growth.trees.part(0, growth.batch), &TreeState::root, &TreeState::all_roots,
               [&](std::span<Sums> roots) { processes_.sum_each(roots); });
}

void Lockstep::sum_partitions(const Growth& growth) const {
  update_field(growth.families, &Family::dealt, &Family::all_dealt,
               [&](std::span<std::uint64_t> dealt) { processes_.sum_each(dealt); });
}

void Lockstep::sum_histograms(const Growth& growth) const {
  if (!processes_.are_several()) return;
  Counters counters;
  device_.download({&counters, 1}, growth.counters);
  sum_words(growth.raw_histograms.part(0, counters.jobs * growth.histogram_words()));
}

}  // namespace tussock::cuda
