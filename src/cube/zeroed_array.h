#pragma once

#include <cstddef>
#include <utility>

namespace galena {

/// Memory that starts as zeros. Large amounts come straight from the system, in huge pages, and go straight back.
class ZeroedMemory {
 public:
  ZeroedMemory() = default;
  ZeroedMemory(ZeroedMemory&& other) noexcept { *this = std::move(other); }
  ZeroedMemory& operator=(ZeroedMemory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~ZeroedMemory();

  /// Keeps the contents, perhaps at another address. Throws Error(Limit) if the system refuses.
  void grow(size_t bytes);
  void* data() const { return data_; }
  size_t bytes() const { return bytes_; }

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

/// An array of numbers or pointers in ZeroedMemory.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(size_t size) { grow(size); }

  void grow(size_t size) { memory_.grow(size * sizeof(T)); }
  size_t size() const { return bytes() / sizeof(T); }
  size_t bytes() const { return memory_.bytes(); }
  bool empty() const { return bytes() == 0; }
  T* data() const { return static_cast<T*>(memory_.data()); }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  ZeroedMemory memory_;
};

}  // namespace galena
