#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "jobs/statistics.h"
#include "jobs/survey.h"

namespace galena {

/// One pinned state of a model, with what is published of it.
struct ModelState {
  ModelState(const JobContext& context, size_t position);

  const ModelDef& definition() const { return *model.summary.definition; }

  PinnedModel model;
  DeclaredCuboids cuboids;
  Survey published;
};

/// Calls `read` with the model's state. If a source file has changed by the time that it returns or fails, does so
/// again; after a few tries throws Error(SourceChanged).
void with_steady_source(const JobContext& context, size_t model, const std::function<void(const ModelState&)>& read);

/// Estimates every declared cuboid. Those that are up to date get their real sizes.
CubeStatistics declared_sizes(const JobContext& context, const ModelState& state,
                              const std::function<void(double fraction, uint64_t rows)>& progress);

/// What plan_model() would give, if that needs no estimates.
std::optional<PlanRecord> known_plan(const JobContext& context, const ModelState& state);

/// The cuboids that should exist, most valued first: all of them without a budget, else as last planned for the same
/// model and files, else as planned now. Only then does it call `sizes`.
PlanRecord plan_model(const JobContext& context, const ModelState& state, const std::function<CubeStatistics()>& sizes);

}  // namespace galena
