#include "sql/machine.h"

#include <sched.h>

#include <algorithm>

#include "duckdb/common/file_system.hpp"
#include "duckdb/main/config.hpp"

namespace galena {

MachineLimits machine_limits() {
  const auto files = duckdb::FileSystem::CreateLocal();
  MachineLimits limits{.memory_bytes = duckdb::DBConfig::GetSystemAvailableMemory(*files),
                       .threads = static_cast<unsigned>(duckdb::DBConfig::GetSystemMaxThreads(*files))};
  // A cgroup may state a limit above what the machine has.
  if (const duckdb::optional_idx installed = duckdb::FileSystem::GetAvailableMemory(); installed.IsValid()) {
    limits.memory_bytes = std::min<uint64_t>(limits.memory_bytes, installed.GetIndex());
  }
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    limits.threads = std::clamp(static_cast<unsigned>(CPU_COUNT(&allowed)), 1U, std::max(limits.threads, 1U));
  }
  return limits;
}

}  // namespace galena
