#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "jobs/context.h"
#include "jobs/cuboids.h"

namespace galena {

/// A published index that is up to date.
struct CurrentIndex {
  BuildId build{};
  IndexRecord index;
};

/// How what is published compares with what a model asks for.
struct Survey {
  std::vector<BuildRecord> builds;                   // the model's, oldest first
  std::vector<std::optional<CurrentIndex>> current;  // for each declared cuboid
};

/// None if the build was made from the pinned files by an equal model, and holds every measure. Reads nothing.
std::optional<std::string> why_stale(const BuildRecord& build, const PinnedModel& model);

/// An index is current if its build is up to date and it passes all its checksums.
Survey survey(const JobContext& context, const PinnedModel& model, const DeclaredCuboids& cuboids);

/// The keys of an index's dimensions, as in DeclaredCuboids::keys.
std::vector<std::string> keys_of(const BuildRecord& build, const IndexRecord& index);

}  // namespace galena
