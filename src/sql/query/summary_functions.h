#pragma once

#include "cube/measure.h"
#include "sql/aggregates.h"

namespace galena {

/// The type of a column whose values are the addresses of Summary objects.
duckdb::LogicalType summary_type();

/// The value of `aggregate` from the states of a measure of `spec`. Each of `summaries` gives, for a group, one
/// summary or a list of them to merge; any may be NULL. Only intersect_count has several, one for each of its values.
Expr finish_summaries(const duckdb::BoundAggregateExpression& aggregate, const MeasureSpec& spec,
                      duckdb::vector<Expr> summaries);

}  // namespace galena
