#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <vector>

namespace tussock {

/// Takes features one after another, with their names if it has a place for those. An extractor thus states
/// each feature once, and names and values cannot fall out of step.
class FeatureSink {
 public:
  explicit FeatureSink(std::span<float> values) : next_(values.data()) {}
  explicit FeatureSink(std::vector<std::string>& names) : names_(&names) {}

  /// The name is the parts, joined by underscores.
  template <class... Parts>
  void add(double value, const Parts&... parts) {
    if (names_ == nullptr) [[likely]] {
      *next_++ = static_cast<float>(value);
    } else {
      add_name(parts...);
    }
  }

 private:
  template <class First, class... Parts>
  [[gnu::noinline]] void add_name(const First& first, const Parts&... parts) {
    names_->push_back((std::string(first) + ... + fmt::format("_{}", parts)));
  }

  float* next_ = nullptr;
  std::vector<std::string>* names_ = nullptr;
};

}  // namespace tussock
