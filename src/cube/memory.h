#pragma once

#include <atomic>
#include <cstdint>

namespace galena {

/// Counts the bytes that a job holds against its limit. Threads may share it.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t limit) : limit_(limit) {}

  /// Takes `bytes` if they fit.
  bool try_take(uint64_t bytes) {
    if (used_.fetch_add(bytes) + bytes <= limit_) return true;
    give_back(bytes);
    return false;
  }
  /// Takes `bytes` even past the limit, so that others spill sooner.
  void take(uint64_t bytes) { used_ += bytes; }
  void give_back(uint64_t bytes) { used_ -= bytes; }
  uint64_t limit() const { return limit_; }
  uint64_t used() const { return used_; }

 private:
  uint64_t limit_;
  std::atomic<uint64_t> used_ = 0;
};

}  // namespace galena
