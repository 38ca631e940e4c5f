#pragma once

#include <complex>
#include <numbers>
#include <vector>

namespace tussock {

/// exp(-2 pi i k / size) for each k below `size`: the factors of a Fourier transform.
template <class T>
std::vector<std::complex<T>> unit_turns(std::size_t size) {
  std::vector<std::complex<T>> turns(size);
  for (std::size_t at = 0; at < size; ++at) {
    turns[at] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(at) / static_cast<double>(size));
  }
  return turns;
}

}  // namespace tussock
