#include "jobs/build.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "jobs/model_plan.h"
#include "jobs/staged_build.h"
#include "jobs/writer_lock.h"

namespace galena {
namespace {

/// What one build will publish.
struct Outcome {
  ModelChange change;
  std::optional<StagedBuild> staged;
  std::vector<uint32_t> built;                 // for each staged index, its position in `keys`
  std::vector<std::vector<std::string>> keys;  // of every declared cuboid
  BuildReport report;
};

/// Estimates can be low, so this leaves out the least valued cuboids until the real bytes fit the budget.
void fit_budget(const JobContext& context, const ModelState& state, PlanRecord& plan, Outcome& outcome) {
  if (!state.definition().budget_bytes) return;
  uint64_t bytes = 0;
  size_t kept = 0;
  size_t built = 0;
  for (const uint32_t cuboid : plan.kept) {
    const auto& current = state.published.current[cuboid];
    bytes += current ? current->index.bytes : outcome.staged->record.indexes[built].bytes;
    if (bytes > *state.definition().budget_bytes && !state.cuboids.required[cuboid]) break;
    ++kept;
    built += current ? 0 : 1;
  }
  plan.kept.resize(kept);
  outcome.built.resize(built);
  if (built == 0) outcome.staged.reset();
  if (outcome.staged) keep_first_indexes(*outcome.staged, built, context.store);
}

/// Retires every published index but those that are wanted and up to date.
void retire_others(const ModelState& state, const PlanRecord& plan, Outcome& outcome) {
  std::set<std::pair<BuildId, IndexId>> staying;
  std::set<std::vector<std::string>> wanted;
  for (const uint32_t cuboid : plan.kept) {
    wanted.insert(state.cuboids.keys[cuboid]);
    if (const auto& current = state.published.current[cuboid]) staying.emplace(current->build, current->index.id);
  }
  outcome.report.indexes_kept = staying.size();
  for (const BuildRecord& build : state.published.builds) {
    for (const IndexRecord& index : build.indexes) {
      if (staying.contains({build.id, index.id})) continue;
      outcome.change.retired.push_back({build.id, index.id});
      if (!wanted.contains(keys_of(build, index))) ++outcome.report.indexes_dropped;
    }
  }
}

Outcome prepare(const JobContext& context, const ModelState& state, const BuildSteps& steps) {
  const std::string& name = state.definition().name;
  Outcome outcome{.change = {.model = name}, .keys = state.cuboids.keys, .report = {.model = name}};
  PlanRecord plan = plan_model(context, state, [&] {
    steps.begin(BuildStep::Statistics);
    return declared_sizes(context, state, steps.advance());
  });
  std::vector<Columns> missing;
  for (const uint32_t cuboid : plan.kept) {
    if (state.published.current[cuboid]) continue;
    outcome.built.push_back(cuboid);
    missing.push_back(state.cuboids.dimensions[cuboid]);
  }
  if (!missing.empty()) outcome.staged = stage_build(context, state.model, missing, state.published.builds, steps);
  fit_budget(context, state, plan, outcome);
  retire_others(state, plan, outcome);
  if (!plan.inputs.empty() && context.catalog.plan(name) != plan) outcome.change.plan = std::move(plan);
  return outcome;
}

/// Seals the staged build and puts it in the change, with its indexes' lasting ids.
void seal(const JobContext& context, Outcome& outcome) {
  StagedBuild& staged = *outcome.staged;
  const std::vector<IndexId> ids = context.catalog.index_ids(outcome.change.model, outcome.keys);
  const auto lasting = [&](IndexId position) { return ids[outcome.built[std::to_underlying(position)]]; };
  for (PartRecord& part : staged.parts) part.index = lasting(part.index);
  BuildReport& report = outcome.report;
  for (IndexRecord& index : staged.record.indexes) {
    index.id = lasting(index.id);
    report.index_rows += index.rows;
    report.bytes += index.bytes;
  }
  report.indexes_built = staged.record.indexes.size();
  report.segments = staged.record.segments.size();
  report.source_rows = staged.source_rows;
  staged.file->seal();
  outcome.change.build = std::move(staged.record);
  outcome.change.parts = std::move(staged.parts);
}

/// Requires the WriterLock, without which the file of a running build would look abandoned.
void remove_unreferenced_files(const JobContext& context) {
  std::set<std::string> referenced;
  for (const BuildRecord& build : context.catalog.builds()) referenced.insert(build.file);
  for (const std::string& name : context.store.list()) {
    if (name.contains(kBuildFileSuffix) && !referenced.contains(name)) context.store.remove(name);
  }
}

}  // namespace

BuildReport build_model(const JobContext& context, size_t model, Progress& progress) {
  const BuildSteps steps(progress, context.project.models[model].name);
  const WriterLock lock(context.project.state, [&] { steps.begin(BuildStep::Check, "wait for another build"); });
  const auto start = std::chrono::steady_clock::now();
  steps.begin(BuildStep::Check);
  // What a killed build left may be taking the room that this one needs.
  remove_unreferenced_files(context);
  Outcome outcome;
  with_steady_source(context, model, [&](const ModelState& state) {
    outcome = {};
    outcome = prepare(context, state, steps);
  });
  if (outcome.staged || !outcome.change.retired.empty() || outcome.change.plan) {
    steps.begin(BuildStep::Publish);
    if (outcome.staged) seal(context, outcome);
    context.catalog.commit(outcome.change);
    steps.begin(BuildStep::CleanUp);
    remove_unreferenced_files(context);
  }
  outcome.report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome.report;
}

void drop_removed_models(const JobContext& context) {
  const WriterLock lock(context.project.state, [] {});
  std::vector<std::string> names;
  names.reserve(context.project.models.size());
  for (const ModelDef& model : context.project.models) names.push_back(model.name);
  context.catalog.keep_only(names);
  remove_unreferenced_files(context);
}

}  // namespace galena
