#pragma once

#include <span>

#include "cube/summaries/top_sketch.h"
#include "sql/database.h"

namespace duckdb {
class Value;
struct LogicalType;
}  // namespace duckdb

namespace galena {

/// Adds the aggregates that Galena has and DuckDB lacks, so that they also run on the source:
///   intersect_count(id, column, [values])  the number of ids seen with every one of the values
///   approx_top_sum(value, weight, n)       the n values of the greatest total weight, as a list of {value, total}
void register_extra_aggregates(const Database& database);

/// The result of approx_top_sum, or without totals that of approx_top_k, as a list of `type`.
/// The values are as to_ordered_bytes() gives them.
duckdb::Value top_list(std::span<const TopSketch::Entry> entries, const duckdb::LogicalType& type, bool with_totals);

}  // namespace galena
