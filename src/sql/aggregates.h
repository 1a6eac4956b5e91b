#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cube/measure.h"
#include "duckdb/planner/expression/bound_aggregate_expression.hpp"
#include "sql/expression_key.h"

// Which stored measure stands behind each SQL aggregate. Models and queries both go through it, so they agree.

namespace galena {

/// The aggregates that cuboids can keep.
enum class AggregateFamily : uint8_t {
  CountRows,
  Count,
  Sum,
  Average,
  Min,
  Max,
  CountDistinct,
  IntersectCount,
  Variance,
  Covariance,
  ApproxDistinct,
  ApproxQuantile,
  ApproxTop,
};

std::optional<AggregateFamily> family_of(const duckdb::BoundAggregateExpression& aggregate);

/// A measure before it has a key.
struct MeasureCall {
  MeasureSpec spec;
  std::vector<Expr> arguments;
};

/// The measure that holds `aggregate`, which is of `family`. A FILTER clause becomes part of the first argument.
MeasureCall measure_for(duckdb::ClientContext& context, const duckdb::BoundAggregateExpression& aggregate,
                        AggregateFamily family);

/// The sum of an integer, boolean, decimal or DOUBLE.
MeasureCall sum_measure(const duckdb::Expression& argument);
/// The count of rows in which `argument` is NULL.
MeasureCall nulls_measure(const duckdb::Expression& argument);

/// Whether a measure of this kind needs a Nulls measure beside it, to tell a group that had no input.
bool needs_nulls(MeasureKind kind);
/// Whether sums of `type` are exact.
bool is_exact(const duckdb::LogicalType& type);

std::string measure_key(const MeasureCall& measure, KeyWriter& keys);

}  // namespace galena
