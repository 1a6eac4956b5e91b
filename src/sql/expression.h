#pragma once

#include <functional>
#include <string>
#include <vector>

#include "duckdb/planner/expression/bound_columnref_expression.hpp"

// Reading and building DuckDB's bound expressions.

namespace galena {

using Expr = duckdb::unique_ptr<duckdb::Expression>;
using ColumnRef = duckdb::BoundColumnRefExpression;

/// `expression` as a T, or null if it is of another class.
template <typename T>
const T* as(const duckdb::Expression& expression) {
  return expression.GetExpressionClass() == T::TYPE ? &expression.Cast<T>() : nullptr;
}

/// The value of a constant, or null for any other expression.
const duckdb::Value* constant_value(const duckdb::Expression& expression);
bool is_null_constant(const duckdb::Expression& expression);

void for_each_child(const duckdb::Expression& expression, const std::function<void(const duckdb::Expression&)>& visit);
void for_each_column(const duckdb::Expression& expression, const std::function<void(const ColumnRef&)>& visit);

/// The first node for which `test` holds, looking inside lambdas too, or null.
const duckdb::Expression* find_node(const duckdb::Expression& expression,
                                    const std::function<bool(const duckdb::Expression&)>& test);

/// Whether it may give two values for one row within one statement.
bool is_volatile(const duckdb::Expression& expression);

/// Offers each node, parents first, to `replace`, which returns what takes its place or null to look further down.
/// A collation on the replaced node carries over.
void replace_nodes(Expr& expression, const std::function<Expr(const duckdb::Expression&)>& replace);

/// Turns each part that has no columns into a constant. A part that fails is left to fail when it is needed.
void fold_constants(duckdb::ClientContext& context, Expr& expression);

/// Appends the terms of nested ANDs.
void split_conjuncts(Expr expression, std::vector<Expr>& out);
/// Joins `terms`, of which there is at least one, by AND or OR.
Expr combine(duckdb::ExpressionType conjunction, std::vector<Expr> terms);

/// Whether every value of `from` is the same number as a `to`.
bool is_widening(const duckdb::LogicalType& from, const duckdb::LogicalType& to);
/// What is under any casts that neither fail nor change a number.
const duckdb::Expression& without_widening(const duckdb::Expression& expression);

Expr make_column(const duckdb::LogicalType& type, size_t table, size_t column);
Expr make_constant(duckdb::Value value);
Expr make_null(const duckdb::LogicalType& type);
/// `value` where `condition` is true, else NULL.
Expr make_when(Expr condition, Expr value);
/// `operand` under IS NULL, IS NOT NULL or NOT.
Expr make_test(duckdb::ExpressionType test, Expr operand);
Expr make_cast(duckdb::ClientContext& context, Expr operand, const duckdb::LogicalType& type);

/// A list of expressions that cannot be copied, as an initializer list would.
template <typename... Items>
duckdb::vector<Expr> expressions(Items... items) {
  duckdb::vector<Expr> list;
  (list.push_back(std::move(items)), ...);
  return list;
}

/// Binds one of DuckDB's scalar functions.
Expr make_call(duckdb::ClientContext& context, const std::string& name, duckdb::vector<Expr> arguments);
/// Binds one of DuckDB's aggregates.
Expr make_aggregate(duckdb::ClientContext& context, const std::string& name, duckdb::vector<Expr> arguments,
                    bool distinct = false);

}  // namespace galena
