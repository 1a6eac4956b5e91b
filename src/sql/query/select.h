#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "duckdb/main/connection.hpp"
#include "duckdb/planner/planner.hpp"
#include "sql/query/plan_cache.h"
#include "sql/query/plan_rewriter.h"
#include "sql/query/snapshot_cache.h"
#include "sql/query/table_scans.h"

namespace galena {

/// What all of a project's sessions share.
struct QueryServices {
  Schema& schema;
  Published published;
  SnapshotCache snapshots;
  unsigned threads = 1;
  std::atomic<uint64_t> settings_changes = 0;  // counts the statements that may have changed what others mean
};

/// One attempt at a SELECT, in a transaction of its own. Its methods throw Error and DuckDB's exceptions.
class Select {
 public:
  /// The arguments must outlive it and its result.
  Select(QueryServices& services, duckdb::Connection& connection);
  ~Select();

  /// Binds the statement and pins its tables. Give the `shape` of its text if its plan may be cached, and
  /// `only_reusable` to fail if it may not.
  void bind(duckdb::unique_ptr<duckdb::SQLStatement> statement, const StatementShape* shape = nullptr,
            bool only_reusable = false);
  /// Puts indexes into the plan where they can answer. Returns false if none could and the plan is the worse for the
  /// attempt, so that the statement should be bound anew.
  bool route(std::vector<BlockExplanation>* explanations = nullptr);

  /// Whether run() will do without DuckDB's executor.
  bool is_direct() const;
  /// Leaves its plan in `cache` if it can be used again.
  QueryResult run(PlanCache& cache);
  /// Completes `explanation`, in place of run().
  void explain(Explanation& explanation);

  /// Whether the attempt may have failed or gone wrong because a source table or its schema changed under it.
  bool sources_changed();
  /// Whether indexes were tried, and the catalog has changed since.
  bool builds_changed() const;
  /// Whether a failure may be due to an index, or to the search for one.
  bool tried_indexes() const { return tried_indexes_; }

 private:
  Route describe_route() const;
  QueryResult run_directly(PlanCache& cache);
  QueryResult run_in_duckdb();

  QueryServices& services_;
  duckdb::Connection& connection_;
  duckdb::ClientContext& context_;
  uint64_t settings_;
  const StatementShape* shape_ = nullptr;
  ReuseWatcher watcher_;
  StandIns tables_;
  duckdb::Planner planner_;
  std::shared_ptr<const PublishedBuilds> builds_;
  std::vector<IndexRead> reads_;
  bool tried_indexes_ = false;
  SourceReads sources_;
};

}  // namespace galena
