#pragma once

#include "duckdb/function/scalar_function.hpp"
#include "sql/expression.h"

// Arithmetic on totals. DuckDB's own operators would round decimals or narrow them to its rules for single values.

namespace galena {

/// The type of a sum of `type`: HUGEINT, DECIMAL(38, its scale) or DOUBLE.
duckdb::LogicalType total_type(const duckdb::LogicalType& type);

/// Applies +, - or * to two totals, giving a total of `type`. Exact totals count as their unscaled integers, and
/// overflow is an error. NULL if either is.
Expr combine_totals(char symbol, Expr left, Expr right, const duckdb::LogicalType& type);

/// What avg() gives for a total and a BIGINT count. NULL if the total is.
Expr average_of(Expr total, Expr count);

/// A call of a function that is in no catalog, and so out of a query's reach.
Expr private_call(const std::string& name, const duckdb::LogicalType& type, duckdb::vector<Expr> arguments,
                  duckdb::scalar_function_t function);

}  // namespace galena
