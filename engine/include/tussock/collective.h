// Several processes that train one model. See docs/distributed.md.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tussock/error.h"

namespace tussock {

/// A process's place in a group, counted from 0.
struct Place {
  int rank = 0;
  int size = 1;
};

/// All that training needs of a network: sums of integers. Derive from it to supply one. Every process must
/// make the same calls in the same order, from one thread.
class Collective {
 public:
  Collective(Place in_job, Place on_machine) : in_job_(in_job), on_machine_(on_machine) {}
  virtual ~Collective() = default;

  Place in_job() const { return in_job_; }
  Place on_machine() const { return on_machine_; }

  /// Replaces each word by its sum over all processes, modulo 2^64. Within together(), it throws instead if
  /// another process has failed.
  void sum(std::span<std::int64_t> words);

  /// Runs `work`. If that throws in any process, all of them throw the same Error, that of the first by rank,
  /// so none is left waiting. Calls may be nested.
  void together(const std::function<void()>& work);

 protected:
  /// As sum(), without regard to failures.
  virtual void add(std::span<std::int64_t> words) = 0;

 private:
  void call_roll(const Error* failure);

  Place in_job_;
  Place on_machine_;
};

}  // namespace tussock
