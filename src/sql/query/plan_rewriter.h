#pragma once

#include <map>
#include <memory>
#include <vector>

#include "sql/query/block_plan.h"
#include "sql/result.h"

namespace galena {

/// A cuboid that a rewritten plan reads.
struct IndexRead {
  std::string name;
  std::shared_ptr<const PublishedBuild> build;
  std::unique_ptr<CuboidScan> scan;
  duckdb::idx_t scan_table = 0;               // the table index of the operator that is to give its result
  std::map<duckdb::idx_t, Extent> snapshots;  // as in BlockPlan
};

/// Replaces each aggregation in `plan` that an index can answer. With `explanations`, adds one for each that it
/// looked at.
std::vector<IndexRead> rewrite_plan(duckdb::Binder& binder, Plan& plan, const StandIns& tables,
                                    const PublishedBuilds& builds, SnapshotCache& snapshots,
                                    std::vector<BlockExplanation>* explanations);

/// Writes out the common table expressions that an aggregate must see through. Returns whether the plan had any:
/// if no index answers after all, DuckDB should decide for itself on a new plan.
bool inline_ctes(duckdb::Binder& binder, Plan& plan);

}  // namespace galena
