#pragma once

#include <span>
#include <vector>

#include "core/ids.h"

namespace galena {

/// out[i] = table[positions[i]]. `out` may be `positions`.
inline void gather(const Code* table, std::span<const Code> positions, Code* out) {
#pragma GCC unroll 8
  for (const Code position : positions) *out++ = table[position];
}

inline std::vector<Code> gather(std::span<const Code> table, std::span<const Code> positions) {
  std::vector<Code> out(positions.size());
  gather(table.data(), positions, out.data());
  return out;
}

}  // namespace galena
