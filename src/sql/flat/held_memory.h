#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "cube/memory.h"

namespace galena {

/// The share of a job's budget that may go to what cannot spill: lookups and dictionaries. Threads may share it.
struct ResidentMemory {
  explicit ResidentMemory(MemoryBudget& whole) : job(whole), share(whole.limit() / 8 * 7) {}

  MemoryBudget& job;
  MemoryBudget share;
};

/// The bytes that one lookup or dictionary holds, given back when it goes.
class HeldMemory {
 public:
  /// `what` names the holder in errors, such as "the lookup 'customer'".
  HeldMemory(ResidentMemory& memory, std::string what) : memory_(memory), what_(std::move(what)) {}
  HeldMemory(const HeldMemory&) = delete;
  HeldMemory& operator=(const HeldMemory&) = delete;
  ~HeldMemory() { release(); }

  /// Changes the amount held. Throws Error(Limit), and then holds nothing.
  void set(uint64_t bytes);
  uint64_t bytes() const { return bytes_; }
  const std::string& what() const { return what_; }

 private:
  void release();

  ResidentMemory& memory_;
  std::string what_;
  uint64_t bytes_ = 0;
};

}  // namespace galena
