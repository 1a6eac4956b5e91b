#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace galena {

/// Counts distinct numbers by keeping those whose hash is below a bound, which halves whenever they are too many.
/// Exact up to 8,192; beyond that its standard error is at most 1.6%, and most numbers cost one comparison.
class DistinctSample {
 public:
  void add(std::span<const uint64_t> numbers);
  void merge(const DistinctSample& other);
  double estimate() const;

 private:
  static constexpr size_t kSlots = 1 << 15;

  void insert(uint64_t hash);
  void raise_shift(unsigned shift);

  std::vector<uint64_t> slots_ = std::vector<uint64_t>(kSlots);  // 0 where free
  size_t size_ = 0;
  unsigned shift_ = 0;  // the hashes kept begin with so many zero bits
};

}  // namespace galena
