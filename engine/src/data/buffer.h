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
    void* start = nullptr;
    if (bytes < kHugePage) {
      if (posix_memalign(&start, 64, bytes) != 0) throw std::bad_alloc();
      data_.reset(static_cast<T*>(std::memset(start, 0, bytes)));
      return;
    }
    // Fresh pages are zeroed by whichever threads first touch them, and only fresh ones can be huge.
    std::size_t room = bytes + kHugePage;
    start = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    const Free unmap{start, room};
    data_ = {static_cast<T*>(std::align(kHugePage, bytes, start, room)), unmap};
    madvise(start, bytes, MADV_HUGEPAGE);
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
    void* mapping;  ///< Null if the memory is from the heap.
    std::size_t mapped_bytes;

    void operator()(T* start) const {
      mapping == nullptr ? std::free(start) : void(munmap(mapping, mapped_bytes));
    }
  };
  std::unique_ptr<T, Free> data_ = {nullptr, Free{}};
  std::size_t size_ = 0;
};

}  // namespace tussock
