#pragma once

#include <cstdint>

namespace galena {

/// What the machine, or the cgroup that this process is in, allows it.
struct MachineLimits {
  uint64_t memory_bytes = 0;
  unsigned threads = 1;
};

MachineLimits machine_limits();

}  // namespace galena
