// Between kernels, sums what each process has derived from its own rows. The sums pass through the host.
// For a process on its own every step does nothing.
#pragma once

#include "device.h"
#include "parallel/processes.h"

namespace tussock::cuda {

class Lockstep {
 public:
  Lockstep(Device& device, const Processes& processes) : device_(device), processes_(processes) {}

  void sum_words(Span<std::int64_t> words) const;
  void combine_peaks(const Growth& growth) const;
  void combine_coarse_sums(const Growth& growth) const;
  void sum_roots(const Growth& growth) const;
  void sum_partitions(const Growth& growth) const;
  void sum_histograms(const Growth& growth) const;

 private:
  template <class T, class Change>
  void update(Span<T> array, const Change& change) const;
  /// Gathers the field `from` of every element, and stores what `change` makes of those in the field `to`.
  template <class T, class Field, class Change>
  void update_field(Span<T> array, Field T::* from, Field T::* to, const Change& change) const;
  void combine(const Growth& growth, void (*how)(std::span<Magnitudes>, const Processes&)) const;

  Device& device_;
  Processes processes_;
};

}  // namespace tussock::cuda
