#pragma once

#include <memory>
#include <span>
#include <vector>

#include "jobs/context.h"
#include "jobs/cuboids.h"
#include "jobs/steps.h"

namespace galena {

/// The end of the name of every file that holds a build.
inline constexpr std::string_view kBuildFileSuffix = ".cube";

/// A build that is written, but neither sealed nor published. An index's id is its position in `record.indexes`.
struct StagedBuild {
  BuildRecord record;
  std::vector<PartRecord> parts;
  std::unique_ptr<StagedFile> file;
  uint64_t source_rows = 0;
};

/// Reads the source and makes `cuboids`, which are positions in ModelDef::dimensions. Distinct values keep the ids
/// that they have in `earlier`, the model's published builds, oldest first.
StagedBuild stage_build(const JobContext& context, const PinnedModel& model, std::span<const Columns> cuboids,
                        std::span<const BuildRecord> earlier, const BuildSteps& steps);

/// Moves the first `count` indexes, and all that they need, to a file of their own.
void keep_first_indexes(StagedBuild& build, size_t count, FileStore& store);

}  // namespace galena
