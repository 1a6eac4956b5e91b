#pragma once

#include <cstdint>
#include <span>

#include "storage/bytes.h"

// Bit packing in a vertical layout. Value i belongs to lane i % 8, each lane is a stream of bits in 32-bit words, and
// the lanes' words are interleaved. One vector shift thus unpacks eight neighbours, at any width up to 32.
//
// Readers may load, and ignore, up to kPackedSlack bytes after the packed values.

namespace galena {

constexpr size_t kLanes = 8;
constexpr size_t kPackedSlack = kLanes * sizeof(uint32_t);

/// Unpacking or matching exactly the first so many values takes half the time for each.
constexpr size_t kFastestCount = 1024;

constexpr size_t packed_size(size_t count, unsigned width) {
  return divide_up(divide_up(count, kLanes) * width, 32) * kLanes * sizeof(uint32_t);
}

/// Writes the low `width` bits of each value less `base` to packed_size() bytes at `out`.
void pack(std::span<const uint32_t> values, uint32_t base, unsigned width, char* out);

/// Sets out[i] to `base` plus value i, for [first, end) widened to multiples of 8. Requires a width above 0.
void unpack(const char* packed, unsigned width, uint32_t base, size_t first, size_t end, uint32_t* out);
void unpack(const char* packed, unsigned width, int64_t base, size_t first, size_t end, int64_t* out);

/// Requires a width above 0.
inline uint32_t packed_value(const char* packed, unsigned width, size_t index) {
  const size_t bit = index / kLanes * width;
  const char* word = packed + (((bit / 32 * kLanes) + (index % kLanes)) * sizeof(uint32_t));
  const uint64_t both = load<uint32_t>(word) | (uint64_t{load<uint32_t>(word + kPackedSlack)} << 32);
  return static_cast<uint32_t>((both >> (bit % 32)) & ((uint64_t{1} << width) - 1));
}

/// The values from `first` to `first + spread`.
struct PackedRange {
  uint32_t first = 0;
  uint32_t spread = 0;
};
constexpr size_t kMaxPackedRanges = 4;

/// Clears bit i of `mask` unless value i is in one of `ranges`, for [first, end) widened to multiples of 8.
/// Requires a width above 0 and from 1 to kMaxPackedRanges ranges.
void match_packed(const char* packed, unsigned width, std::span<const PackedRange> ranges, size_t first, size_t end,
                  uint64_t* mask);

template <class T>
struct Bounds {
  T min = 0;
  T max = 0;
};

/// Requires a value.
Bounds<uint32_t> bounds_of(std::span<const uint32_t> values);
Bounds<int64_t> bounds_of(std::span<const int64_t> values);

/// The number of runs of equal values. Requires a value.
size_t count_runs(std::span<const uint32_t> values);
/// Writes where each of those runs ends.
void find_run_ends(std::span<const uint32_t> values, uint16_t* ends);

}  // namespace galena
