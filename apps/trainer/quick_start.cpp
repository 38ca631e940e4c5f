// Highway 1.0.3's shared library measures its timer's resolution as it loads, for benchmarks that we never
// run. That takes 5 ms, a quarter of a small job. The loader prefers this definition, and a static
// Highway its own.
#include <cstdint>

namespace hwy::platform {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): the name is Highway's.
__attribute__((weak, visibility("default"))) std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform
