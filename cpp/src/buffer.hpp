#pragma once

#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "fuzzyseg/views.hpp"

namespace fuzzyseg {

// Uninitialised memory, aligned for the widest vector.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    memory_.reset(static_cast<T*>(::operator new(bytes, alignment)));
#ifdef __linux__
    // Faulting in small pages can take longer than the kernel that fills them.
    constexpr std::size_t page = 4096;
    void* start = memory_.get();
    std::size_t length = bytes;
    if (bytes >= 1024 * page && std::align(page, page, start, length) != nullptr) {
      madvise(start, length, MADV_HUGEPAGE);
    }
#endif
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  T& operator[](Index index) const { return memory_.get()[index]; }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Release {
    void operator()(T* memory) const { ::operator delete(memory, alignment); }
  };
  std::unique_ptr<T, Release> memory_;
};

}  // namespace fuzzyseg
