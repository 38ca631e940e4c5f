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
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? kHugePage : 64, bytes) != 0) throw std::bad_alloc();
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
    data_.reset(static_cast<T*>(std::memset(memory, 0, bytes)));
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
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace tussock
