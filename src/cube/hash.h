#pragma once

#include <cstdint>

namespace galena {

/// Spreads every bit over the whole word; no two inputs collide. Stored sketches depend on its exact values.
constexpr uint64_t mix(uint64_t value) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;  // 2^64 over the golden ratio
  value = (value ^ (value >> 32)) * kOdd;
  value = (value ^ (value >> 29)) * kOdd;
  return value ^ (value >> 32);
}

}  // namespace galena
