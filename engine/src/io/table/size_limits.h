// The stated limits of a table. docs/data.md repeats them.
#pragma once

#include <cstddef>

namespace tussock::table {

constexpr std::size_t kMostColumns = 100'000;
constexpr std::size_t kMostRows = 2'000'000'000;
/// Each is mapped, and Linux allows a process 65,530 mappings.
constexpr std::size_t kMostShards = 50'000;
constexpr std::size_t kMostRowBytes = std::size_t{16} << 20;
/// Distinct texts in a column. Float32 holds every code below this.
constexpr std::size_t kMostNames = std::size_t{1} << 24;

}  // namespace tussock::table
