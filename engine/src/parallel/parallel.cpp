#include "parallel/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <cmath>
#include <exception>
#include <fstream>
#include <limits>
#include <mutex>

namespace tussock {
namespace {

/// CPUs' worth of time that the control group grants (version 2, then version 1).
int quota_cpus() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>(std::ceil(quota / period))
                                 : std::numeric_limits<int>::max();
}

/// This process was forked inside a parallel region, where the pool cannot be dissolved, and so has one
/// thread.
bool has_lost_pool = false;

/// A forked child would wait for ever on its parent's pool, so the pool is dissolved before each fork.
void make_fork_safe() {
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr,
                     [] { has_lost_pool = has_lost_pool || omp_in_parallel() != 0; });
}

/// This thread is in with_team(), between loops.
thread_local bool leads_team = false;

/// Runs `work` on this thread, and on as many as `helpers` of its team if they come in time.
template <class Work>
void share_with_team(std::size_t helpers, const Work& work) {
  leads_team = false;
  for (; helpers > 0; --helpers) {
#pragma omp task shared(work)
    work();
  }
  work();
#pragma omp taskwait
  leads_team = true;
}

}  // namespace

int resolve_threads(int requested) {
  static const int quota = quota_cpus();
  return requested > 0 ? requested : std::min(omp_get_max_threads(), quota);
}

void with_team(int threads, const std::function<void()>& body) {
  if (threads <= 1 || has_lost_pool || omp_in_parallel() != 0) return body();
  make_fork_safe();
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
#pragma omp master
  {
    leads_team = true;
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
    }
    leads_team = false;
  }
  if (failure) std::rethrow_exception(failure);
}

void detail::run_on_threads(std::size_t count, int threads, Task task, const void* body) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::size_t failed_item = count;
  std::exception_ptr failure;
  const auto work = [&] {
    const int worker = omp_get_thread_num();
    if (worker >= threads) return;
    for (std::size_t item = next++; item < count; item = next++) {
      try {
        task(body, item, worker);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failure_mutex);
        if (item < failed_item) {
          failed_item = item;
          failure = std::current_exception();
        }
      }
    }
  };
  if (leads_team) {
    share_with_team(std::min<std::size_t>(omp_get_num_threads(), count) - 1, work);
  } else {
    make_fork_safe();
    // The team keeps its size even for a few items, because OpenMP rebuilds its pool when the size changes.
#pragma omp parallel num_threads(has_lost_pool ? 1 : threads)
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tussock
