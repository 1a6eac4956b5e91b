#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "project/project.h"

namespace galena {

struct DemoQuery {
  std::string_view question;
  std::string_view sql;
};

/// Makes `folder` a project of sample shop data, writing only the files that it lacks.
/// Throws Error(Conflict) if the folder holds anything and was not made by this function.
void write_demo(const std::filesystem::path& folder, const ProjectOptions& options, Progress& progress);

/// Queries that the demo's indexes answer.
std::span<const DemoQuery> demo_queries();

}  // namespace galena
