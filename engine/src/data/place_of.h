#pragma once

#include <span>

namespace tussock {

/// As std::lower_bound for a key that is present, without its unpredictable branches.
template <class T>
std::size_t place_of(T key, std::span<const T> keys) {
  std::size_t first = 0;
  for (std::size_t count = keys.size(); count > 1; count -= count / 2)
    first += keys[first + count / 2] <= key ? count / 2 : 0;
  return first;
}

}  // namespace tussock
