// Two libraries would each spend about 5 ms, a quarter of a small job, before any work is done.
#include <cstdint>
#include <cstdlib>

namespace hwy::platform {

/// Highway 1.0.3's shared library measures its timer's resolution as it loads, for benchmarks that we never
/// run. The loader prefers this definition, and a static Highway its own.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the name is Highway's.
__attribute__((weak, visibility("default"))) std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform

namespace {

/// GCC's OpenMP spins for milliseconds before it sleeps, even when the thread that it waits for needs the
/// same core, as a new one often does. It reads its settings as it loads, so it is linked statically, after
/// this.
__attribute__((constructor(101))) void spin_briefly() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "10000", 0);
}

}  // namespace
