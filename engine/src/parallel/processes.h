// What the engine builds on a Collective's sums. For a process on its own all of it costs nothing.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <vector>

#include "core/exact_sum.h"
#include "tussock/collective.h"

namespace tussock {

/// Where a process's rows lie among those of all processes, which follow each other by rank.
struct RowShare {
  std::size_t first = 0;
  std::size_t all = 0;
};

class Processes {
 public:
  /// Null stands for a process on its own.
  Processes(Collective* collective = nullptr) : collective_(collective) {}

  bool are_several() const { return size() > 1; }
  std::size_t size() const { return collective_ != nullptr ? collective_->in_job().size : 1; }
  std::size_t rank() const { return collective_ != nullptr ? collective_->in_job().rank : 0; }
  std::size_t on_this_machine() const { return collective_ != nullptr ? collective_->on_machine().size : 1; }

  /// This process's part of `count` items, as the first and one past the last.
  std::pair<std::size_t, std::size_t> part_of(std::size_t count) const {
    return {count * rank() / size(), count * (rank() + 1) / size()};
  }

  /// For types that consist of 64-bit integers.
  template <class T>
  void sum_each(std::span<T> values) const {
    static_assert(sizeof(T) % sizeof(std::int64_t) == 0 && std::has_unique_object_representations_v<T>);
    if (are_several())
      collective_->sum(
          {reinterpret_cast<std::int64_t*>(values.data()), values.size_bytes() / sizeof(std::int64_t)});
  }

  template <class T>
  T sum(T value) const {
    sum_each(std::span(&value, 1));
    return value;
  }

  bool any(bool condition) const { return sum(std::int64_t{condition ? 1 : 0}) > 0; }

  /// Each process's count, by rank.
  std::vector<std::size_t> counts(std::size_t own) const {
    std::vector<std::size_t> all(size());
    all[rank()] = own;
    sum_each(std::span(all));
    return all;
  }

  std::size_t largest(std::size_t own) const { return std::ranges::max(counts(own)); }

  RowShare share(std::size_t own_rows) const {
    const std::vector<std::size_t> all = counts(own_rows);
    return {std::accumulate(all.data(), &all[rank()], std::size_t{0}),
            std::accumulate(all.begin(), all.end(), std::size_t{0})};
  }

  /// The values of all processes, one after another by rank. Each adds its own to the others' zeros.
  template <class Range, class T = std::ranges::range_value_t<Range>>
  std::vector<T> gather(const Range& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (!are_several()) return {own.begin(), own.end()};
    const RowShare place = share(own.size());
    const std::size_t words = ceil_divide(place.all * sizeof(T), sizeof(std::int64_t));
    std::vector<T> all(ceil_divide(words * sizeof(std::int64_t), sizeof(T)));
    std::fill_n(reinterpret_cast<char*>(all.data()), all.size() * sizeof(T), 0);
    std::ranges::copy(own, all.data() + place.first);
    collective_->sum({reinterpret_cast<std::int64_t*>(all.data()), words});
    all.resize(place.all);
    return all;
  }

  template <class T>
  std::vector<T> gather_one(const T& own) const {
    return gather(std::span(&own, 1));
  }

  /// As gather(), for strings or vectors.
  template <class List>
  std::vector<List> gather_lists(const std::vector<List>& own) const {
    std::vector<std::size_t> sizes;
    std::vector<typename List::value_type> joined;
    for (const List& list : own) {
      sizes.push_back(list.size());
      joined.insert(joined.end(), list.begin(), list.end());
    }
    joined = gather(joined);
    std::vector<List> all;
    const auto* next = joined.data();
    for (const std::size_t size : gather(sizes)) {
      all.emplace_back(next, next + size);
      next += size;
    }
    return all;
  }

  /// Collective::together(), for work with a result.
  template <class Work>
  auto together(const Work& work) const {
    if (!are_several()) return work();
    std::optional<decltype(work())> result;
    collective_->together([&] { result.emplace(work()); });
    return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): or together() has thrown.
  }

 private:
  Collective* collective_;
};

}  // namespace tussock
