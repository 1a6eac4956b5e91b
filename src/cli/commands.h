#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/output.h"
#include "project/project.h"

namespace galena {

/// What every command has: the options before it, the output, and the project once it is needed.
struct Invocation {
  std::string program;  // as the user typed it
  std::filesystem::path folder = ".";
  ProjectOptions options;
  Output out;
  std::unique_ptr<Project> opened;

  Project& project() {
    if (!opened) opened = std::make_unique<Project>(folder, options);
    return *opened;
  }
};

struct QueryArguments {
  std::optional<std::string> sql;
  std::optional<std::string> file;
  bool no_index = false;
  bool keep_going = false;
  bool serial = false;
};

// Each throws Error. An empty `model` means every model.

/// Returns false if a statement failed, which it has then reported.
bool query_command(Invocation& call, const QueryArguments& arguments);
void explain_command(Invocation& call, const std::string& sql);
void build_command(Invocation& call, const std::string& model);
void dry_run_command(Invocation& call, const std::string& model);
void status_command(Invocation& call, const std::string& model);
/// `folder` is relative to the invocation's.
void demo_command(Invocation& call, const std::filesystem::path& folder);
void init_command(Invocation& call, const std::vector<std::string>& sources);

}  // namespace galena
