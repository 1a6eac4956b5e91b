#pragma once

#include <algorithm>
#include <cstdint>

#include "cube/memory.h"
#include "jobs/context.h"
#include "sql/flat/held_memory.h"

namespace galena {

/// What a job may count on, once the program and the threads' scan buffers have their part of the process's limit.
struct JobMemory {
  explicit JobMemory(const JobContext& context) : budget(countable_bytes(context)), resident(budget) {}

  static uint64_t countable_bytes(const JobContext& context) {
    constexpr uint64_t kProgramBytes = 64'000'000;
    constexpr uint64_t kThreadBytes = 24'000'000;
    const uint64_t fixed = std::min(kProgramBytes + (context.threads * kThreadBytes), context.memory_bytes / 4 * 3);
    // The last part is for the allocator's slack and for arrays while they are copied to grow.
    return (context.memory_bytes - fixed) / 8 * 7;
  }

  MemoryBudget budget;
  ResidentMemory resident;
};

}  // namespace galena
