#include "cube/zeroed_array.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <format>

#include "core/error.h"
#include "storage/bytes.h"

namespace galena {
namespace {

constexpr size_t kHugePage = 2 << 20;

bool is_mapped(size_t bytes) {
  return bytes >= kHugePage;
}

/// Whole huge pages, which makes Linux align the mapping to them.
size_t mapped_size(size_t bytes) {
  return round_up(bytes, kHugePage);
}

[[noreturn]] void refuse(size_t bytes) {
  throw Error(ErrorCode::Limit, std::format("the system refused {} bytes of memory", bytes),
              "Close other programs, or build with a lower --memory.");
}

}  // namespace

ZeroedMemory::~ZeroedMemory() {
  if (is_mapped(bytes_)) {
    ::munmap(data_, mapped_size(bytes_));
  } else {
    std::free(data_);
  }
}

void ZeroedMemory::grow(size_t bytes) {
  if (bytes <= bytes_) return;
  void* grown = nullptr;
  if (is_mapped(bytes_)) {
    grown = ::mremap(data_, mapped_size(bytes_), mapped_size(bytes), MREMAP_MAYMOVE);
    if (grown == MAP_FAILED) refuse(bytes);
  } else {
    if (is_mapped(bytes)) {
      grown = ::mmap(nullptr, mapped_size(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (grown == MAP_FAILED) refuse(bytes);
      ::madvise(grown, mapped_size(bytes), MADV_HUGEPAGE);
    } else {
      grown = std::calloc(bytes, 1);
      if (grown == nullptr) refuse(bytes);
    }
    if (bytes_ != 0) std::memcpy(grown, data_, bytes_);
    std::free(data_);
  }
  data_ = grown;
  bytes_ = bytes;
}

}  // namespace galena
