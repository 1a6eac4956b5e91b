#include "sql/flat/held_memory.h"

#include <format>

#include "core/error.h"

namespace galena {

void HeldMemory::set(uint64_t bytes) {
  if (bytes == bytes_) return;
  release();
  if (!memory_.share.try_take(bytes)) {
    throw Error(ErrorCode::Limit,
                std::format("out of memory for {}: lookups and dictionaries must fit in {} MB", what_,
                            memory_.share.limit() / 1'000'000),
                "Raise --memory.");
  }
  memory_.job.take(bytes);
  bytes_ = bytes;
}

void HeldMemory::release() {
  memory_.share.give_back(bytes_);
  memory_.job.give_back(bytes_);
  bytes_ = 0;
}

}  // namespace galena
