#pragma once

#include "sql/query/frame.h"
#include "sql/query/stand_ins.h"

// Starting DuckDB's executor costs more than most scans of a cuboid, so the usual ending of a query runs here.

namespace galena {

/// Whether `plan` is only projections, filters, sorts and constant limits, above one scan of data in memory.
bool is_simple_tail(const duckdb::LogicalOperator& plan);

/// Readies such a plan for run_simple_tail(). DuckDB can then no longer run it.
void prepare_simple_tail(duckdb::LogicalOperator& plan);

/// Runs it with `scanned` as that data.
Frame run_simple_tail(duckdb::ClientContext& context, const duckdb::LogicalOperator& plan, Frame scanned);

}  // namespace galena
