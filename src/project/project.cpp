#include "project/project.h"

#include <unistd.h>

#include <algorithm>
#include <format>

#include "model/suggest.h"
#include "sql/engine.h"
#include "sql/machine.h"

namespace galena {
namespace {

// Half leaves room for the page cache, which holds the sources and the parts.
constexpr uint64_t kDefaultMemoryShare = 2;

}  // namespace

MachineLimits limits_for(const ProjectOptions& options) {
  MachineLimits limits = machine_limits();
  limits.memory_bytes = options.memory_bytes.value_or(limits.memory_bytes / kDefaultMemoryShare);
  return limits;
}

struct Project::State {
  State(const std::filesystem::path& folder, const MachineLimits& limits)
      : definition(load_project(folder)),
        catalog(definition.state),
        store(open_local_store(definition.state / "parts")),
        database({.memory_bytes = limits.memory_bytes,
                  .threads = limits.threads,
                  .spill_folder = definition.state / std::format("spill-{}", getpid())}),
        sources(definition, catalog, database),
        schema(definition, sources, database),
        engine(schema, catalog, *store, database, limits.threads),
        jobs{.project = definition,
             .catalog = catalog,
             .store = *store,
             .database = database,
             .sources = sources,
             .schema = schema,
             .memory_bytes = limits.memory_bytes,
             .threads = limits.threads} {}

  /// The position of the model called `name`, or of every model if that is empty.
  std::vector<size_t> select_models(const std::string& name) const {
    std::vector<size_t> selected;
    std::vector<std::string> names;
    for (const ModelDef& model : definition.models) {
      if (name.empty() || model.name == name) selected.push_back(names.size());
      names.push_back(model.name);
    }
    if (!name.empty() && selected.empty()) {
      throw Error(ErrorCode::Usage, std::format("there is no model '{}'", name), suggest(name, names));
    }
    return selected;
  }

  /// As select_models(), having checked them and the views, so that a mistake shows before any long work.
  std::vector<size_t> checked_models(const std::string& name) {
    std::vector<size_t> selected = select_models(name);
    for (const size_t model : selected) schema.pin_model(model);
    schema.check_views();
    return selected;
  }

  ProjectDef definition;
  Catalog catalog;
  std::unique_ptr<FileStore> store;
  Database database;
  Sources sources;
  Schema schema;
  Engine engine;
  JobContext jobs;
};

Project::Project(const std::filesystem::path& folder, const ProjectOptions& options)
    : state_(std::make_unique<State>(folder, limits_for(options))) {}

Project::~Project() = default;

std::vector<BuildReport> Project::build(const std::string& model, Progress& progress) {
  std::vector<BuildReport> reports;
  for (const size_t at : state_->checked_models(model)) reports.push_back(build_model(state_->jobs, at, progress));
  if (model.empty()) drop_removed_models(state_->jobs);
  return reports;
}

std::vector<BuildEstimate> Project::estimate(const std::string& model, Progress& progress) {
  std::vector<BuildEstimate> estimates;
  for (const size_t at : state_->checked_models(model)) estimates.push_back(estimate_build(state_->jobs, at, progress));
  return estimates;
}

std::vector<ModelStatus> Project::status(const std::string& model) {
  std::vector<ModelStatus> models;
  for (const size_t at : state_->select_models(model)) models.push_back(model_status(state_->jobs, at));
  return models;
}

std::unique_ptr<Session> Project::connect() {
  return state_->engine.connect();
}

}  // namespace galena
