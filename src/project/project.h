#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/build.h"
#include "jobs/estimate.h"
#include "project/status.h"
#include "sql/machine.h"
#include "sql/session.h"

namespace galena {

struct ProjectOptions {
  std::optional<uint64_t> memory_bytes;  // by default, a share of what the machine or its cgroup allows
};

/// The memory and threads that a project opened with `options` may use.
MachineLimits limits_for(const ProjectOptions& options);

/// The one facade that every front end calls. Threads may share it. An empty `model` means every model.
class Project {
 public:
  /// Opens the project in `folder`. Throws Error.
  Project(const std::filesystem::path& folder, const ProjectOptions& options);
  ~Project();

  std::vector<BuildReport> build(const std::string& model, Progress& progress);
  std::vector<BuildEstimate> estimate(const std::string& model, Progress& progress);
  std::vector<ModelStatus> status(const std::string& model);
  std::unique_ptr<Session> connect();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace galena
