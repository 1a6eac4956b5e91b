#include "jobs/model_plan.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <numeric>

#include "jobs/planner.h"

namespace galena {
namespace {

constexpr int kTries = 3;

/// A table whose files are no longer those pinned.
std::optional<std::string> changed_table(const JobContext& context, const PinnedModel& model) {
  for (size_t at = 0; at < model.tables.size(); ++at) {
    if (*context.sources.pin(model.summary.tables[at]) != *model.tables[at]) return model.tables[at]->name;
  }
  return std::nullopt;
}

std::string plan_inputs(const ModelState& state) {
  std::string text;
  const auto add = [&](const auto&... fields) { (std::format_to(std::back_inserter(text), "{}\n", fields), ...); };
  const ModelSummary& summary = state.model.summary;
  add(*state.definition().budget_bytes, summary.signature, summary.time_zone);
  for (const StoredMeasure& measure : summary.measures) {
    add(static_cast<int>(measure.spec.kind), measure.spec.parameter, measure.key);
  }
  for (const PinnedTable& table : state.model.tables) {
    add(table->select);
    for (const SourceFile& file : table->files) add(file.size, file.inode, file.modified_ns, file.changed_ns);
  }
  for (size_t cuboid = 0; cuboid < state.cuboids.size(); ++cuboid) {
    add(state.cuboids.required[cuboid] ? "required" : "optional");
    std::ranges::for_each(state.cuboids.keys[cuboid], add);
  }
  return std::format("{} {:016x}", state.cuboids.size(), std::hash<std::string>()(text));
}

}  // namespace

ModelState::ModelState(const JobContext& context, size_t position)
    : model(context.schema.pin_model(position)), cuboids(model.summary), published(survey(context, model, cuboids)) {}

void with_steady_source(const JobContext& context, size_t model, const std::function<void(const ModelState&)>& read) {
  for (int tries = 1;; ++tries) {
    const ModelState state(context, model);
    std::exception_ptr failure;
    try {
      read(state);
    } catch (const Error&) {
      failure = std::current_exception();
    }
    const auto changed = changed_table(context, state.model);
    if (!changed && failure) std::rethrow_exception(failure);
    if (!changed) return;
    if (tries == kTries) {
      throw Error(ErrorCode::SourceChanged,
                  std::format("the files of '{}' changed while they were read, {} times in a row", *changed, kTries),
                  "Try again when the program that writes them has finished.");
    }
  }
}

CubeStatistics declared_sizes(const JobContext& context, const ModelState& state,
                              const std::function<void(double, uint64_t)>& progress) {
  const bool repeatable = state.definition().budget_bytes.has_value();
  CubeStatistics statistics = gather_statistics(context, state.model, state.cuboids.dimensions, repeatable, progress);
  for (size_t cuboid = 0; cuboid < state.cuboids.size(); ++cuboid) {
    if (const auto& current = state.published.current[cuboid]) {
      statistics.cuboids[cuboid] = {current->index.rows, current->index.bytes};
    }
  }
  return statistics;
}

std::optional<PlanRecord> known_plan(const JobContext& context, const ModelState& state) {
  const auto budget = state.definition().budget_bytes;
  if (!budget || !std::ranges::contains(state.cuboids.required, false)) {
    PlanRecord everything{.kept = std::vector<uint32_t>(state.cuboids.size())};
    std::ranges::iota(everything.kept, 0);
    return everything;
  }
  auto last = context.catalog.plan(state.definition().name);
  return last && last->inputs == plan_inputs(state) ? last : std::nullopt;
}

PlanRecord plan_model(const JobContext& context, const ModelState& state,
                      const std::function<CubeStatistics()>& sizes) {
  if (auto known = known_plan(context, state)) return *known;
  const CubeStatistics statistics = sizes();
  std::vector<Candidate> candidates;
  for (size_t cuboid = 0; cuboid < state.cuboids.size(); ++cuboid) {
    const CuboidSize size = statistics.cuboids[cuboid];
    candidates.push_back({state.cuboids.dimensions[cuboid], size.rows, size.bytes, state.cuboids.required[cuboid]});
  }
  return {plan_inputs(state), choose_cuboids(candidates, statistics.source_rows, *state.definition().budget_bytes)};
}

}  // namespace galena
