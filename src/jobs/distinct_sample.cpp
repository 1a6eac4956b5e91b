#include "jobs/distinct_sample.h"

#include <cmath>
#include <utility>

#include "cube/hash.h"

namespace galena {

inline void DistinctSample::insert(uint64_t hash) {
  if (hash > ~uint64_t{0} >> shift_) return;
  size_t at = (hash >> 1) % kSlots;
  while (slots_[at] != hash && slots_[at] != 0) at = (at + 1) % kSlots;
  if (slots_[at] == hash) return;
  slots_[at] = hash;
  if (++size_ > kSlots / 4) raise_shift(shift_ + 1);
}

void DistinctSample::raise_shift(unsigned shift) {
  shift_ = shift;
  size_ = 0;
  for (const uint64_t hash : std::exchange(slots_, std::vector<uint64_t>(kSlots))) {
    if (hash != 0) insert(hash);
  }
}

void DistinctSample::add(std::span<const uint64_t> numbers) {
  for (const uint64_t number : numbers) insert(mix(number) | 1);
}

void DistinctSample::merge(const DistinctSample& other) {
  if (other.shift_ > shift_) raise_shift(other.shift_);
  for (const uint64_t hash : other.slots_) {
    if (hash != 0) insert(hash);
  }
}

double DistinctSample::estimate() const {
  return std::ldexp(static_cast<double>(size_), static_cast<int>(shift_));
}

}  // namespace galena
