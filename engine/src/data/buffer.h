#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

namespace tussock {

/// A zeroed array for hot loops. It starts on a cache line and has kSlackBytes of zeros after its end, which
/// vector loads and look-ahead may touch. A large one asks for huge pages, since rows are read out of order.
template <class T>
class Buffer {
 public:
  static constexpr std::size_t kSlackBytes = 1024;

  Buffer() = default;
  explicit Buffer(std::size_t size) : size_(size) {
    constexpr std::size_t kHugePage = 2 << 20;
    const std::size_t bytes = size * sizeof(T) + kSlackBytes;
    const bool huge = bytes >= kHugePage;
    const std::size_t alignment = huge ? kHugePage : 64;
    // calloc() leaves fresh pages to be zeroed by whichever threads first touch them.
    std::size_t room = bytes + alignment;
    void* const whole = std::calloc(room, 1);
    if (whole == nullptr) throw std::bad_alloc();
    void* start = whole;
    data_ = {static_cast<T*>(std::align(alignment, bytes, start, room)), Free{whole}};
    if (huge) madvise(start, bytes, MADV_HUGEPAGE);
  }

  /// Contents are lost if it has to grow.
  void ensure(std::size_t size) {
    if (size > size_ || !data_) *this = Buffer(size);
  }

  std::size_t size() const { return size_; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  struct Free {
    void* whole;

    void operator()(T* /*start*/) const { std::free(whole); }
  };
  std::unique_ptr<T, Free> data_ = {nullptr, Free{}};
  std::size_t size_ = 0;
};

}  // namespace tussock
