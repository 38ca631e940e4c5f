// The project's one use of OpenMP.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace tussock {

/// `requested` if it is positive; otherwise the CPUs that the affinity mask, the container's quota and
/// OMP_NUM_THREADS allow.
int resolve_threads(int requested);

/// Runs `body` with a team standing by for the loops that it starts. Such a loop waits only for the threads
/// that joined in, whereas one that opens its own region waits for all, and so for the scheduler if the cores
/// are busy. Other OpenMP code that `body` calls gets one thread.
void with_team(int threads, const std::function<void()>& body);

namespace detail {
using Task = void (*)(const void* body, std::size_t item, int worker);
void run_on_threads(std::size_t count, int threads, Task task, const void* body);
}  // namespace detail

/// Calls body(item, worker) for each item below `count`, handing items out in order as workers come free.
/// `worker` is below `threads`, and indexes scratch space. If items throw, the lowest one's exception is
/// rethrown, so that errors do not depend on the thread count either.
template <class Body>
void parallel_for(std::size_t count, int threads, const Body& body) {
  if (threads <= 1 || count <= 1) {
    for (std::size_t item = 0; item < count; ++item) body(item, 0);
    return;
  }
  const detail::Task task = [](const void* erased, std::size_t item, int worker) {
    (*static_cast<const Body*>(erased))(item, worker);
  };
  detail::run_on_threads(count, threads, task, &body);
}

/// Calls body(begin, end, worker) for consecutive blocks of `block` items.
template <class Body>
void parallel_blocks(std::size_t count, std::size_t block, int threads, const Body& body) {
  parallel_for((count + block - 1) / block, threads, [&](std::size_t index, int worker) {
    body(index * block, std::min(count, (index + 1) * block), worker);
  });
}

}  // namespace tussock
