#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "jobs/context.h"
#include "jobs/progress.h"

namespace galena {

struct BuildReport {
  std::string model;
  size_t indexes_built = 0;  // 0 if all were up to date
  size_t indexes_kept = 0;
  size_t indexes_dropped = 0;
  size_t segments = 0;
  uint64_t source_rows = 0;
  uint64_t index_rows = 0;
  uint64_t bytes = 0;
  double seconds = 0;
};

/// Builds the indexes of the model at that position which are missing or stale, and publishes them in one
/// transaction. If it throws, what was published before still serves.
BuildReport build_model(const JobContext& context, size_t model, Progress& progress);

/// Forgets the models that galena.yaml no longer has, and removes their files.
void drop_removed_models(const JobContext& context);

}  // namespace galena
