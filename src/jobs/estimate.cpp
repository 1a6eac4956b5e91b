#include "jobs/estimate.h"

#include <functional>

#include "jobs/model_plan.h"

namespace galena {
namespace {

BuildEstimate estimate(const JobContext& context, const ModelState& state, Progress& progress) {
  const ModelDef& model = state.definition();
  progress.step(model.name, "statistics", 1, 1);
  CubeStatistics sizes = declared_sizes(context, state, std::bind_front(&Progress::advance, &progress));
  BuildEstimate result{.model = model.name, .source_rows = sizes.source_rows};
  for (const SourceFile& file : state.model.tables[0]->files) result.source_bytes += file.size;
  for (size_t at = 0; at < state.cuboids.size(); ++at) {
    CuboidEstimate cuboid{
        .rows = sizes.cuboids[at].rows, .bytes = sizes.cuboids[at].bytes, .action = PlannedAction::OverBudget};
    for (const uint32_t dimension : state.cuboids.dimensions[at])
      cuboid.columns.push_back(model.dimensions[dimension].sql);
    result.cuboids.push_back(std::move(cuboid));
  }
  const PlanRecord plan = plan_model(context, state, [&] { return sizes; });
  for (const uint32_t kept : plan.kept) {
    result.cuboids[kept].action = state.published.current[kept] ? PlannedAction::Keep : PlannedAction::Build;
    result.bytes += result.cuboids[kept].bytes;
  }
  return result;
}

}  // namespace

BuildEstimate estimate_build(const JobContext& context, size_t model, Progress& progress) {
  BuildEstimate result;
  with_steady_source(context, model, [&](const ModelState& state) { result = estimate(context, state, progress); });
  return result;
}

}  // namespace galena
