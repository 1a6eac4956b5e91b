#pragma once

#include <cstdint>
#include <span>

#include "cube/measure.h"
#include "cube/memory.h"
#include "storage/file_store.h"
#include "storage/part_writer.h"

namespace galena {

/// What writing a cuboid's parts needs. It owns nothing.
struct WriteContext {
  std::span<const MeasureSpec> measures;
  MemoryBudget& budget;
  FileStore& store;  // for scratch files
};

struct WrittenPart {
  Code segment = 0;
  Extent extent;
  uint64_t rows = 0;
};

/// A PartWriter that keeps within a budget. For one thread at a time.
class PartOutput {
 public:
  explicit PartOutput(const WriteContext& context) : context_(context), reservation_(&context.budget) {}

  void append(Stripe& stripe) {
    constexpr uint64_t kGrantedBytes = 1 << 20;
    writer_.append(stripe);
    if (reservation_.try_resize(writer_.memory())) return;
    if (writer_.memory() > kGrantedBytes) writer_.spill(context_.store);
    reservation_.resize(writer_.memory());
  }

  WrittenPart finish(Code segment, StagedFile& file) && {
    const uint64_t rows = writer_.rows();
    return {segment, std::move(writer_).finish(file), rows};
  }

 private:
  WriteContext context_;
  Reservation reservation_;
  PartWriter writer_;
};

}  // namespace galena
