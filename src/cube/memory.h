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

/// One holder's share of a budget, given back when it goes. For one thread at a time.
class Reservation {
 public:
  /// `budget` must outlive it. Without one, every size is granted.
  explicit Reservation(MemoryBudget* budget) : budget_(budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { resize(0); }

  /// Holds `bytes` in all from now on, if they fit.
  bool try_resize(uint64_t bytes) {
    if (budget_ != nullptr && bytes > bytes_) {
      if (!budget_->try_take(bytes - bytes_)) return false;
      bytes_ = bytes;
    }
    resize(bytes);
    return true;
  }
  /// The same, even past the limit.
  void resize(uint64_t bytes) {
    if (budget_ != nullptr && bytes > bytes_) budget_->take(bytes - bytes_);
    if (budget_ != nullptr && bytes < bytes_) budget_->give_back(bytes_ - bytes);
    bytes_ = bytes;
  }

 private:
  MemoryBudget* budget_;
  uint64_t bytes_ = 0;
};

}  // namespace galena
