#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sql/expression_key.h"

// What can be proved about a condition from its form.

namespace galena {

/// Splits `condition` at its ANDs and appends the terms, leaving out those that are plainly true. What every branch
/// of an OR has in common becomes a term of its own.
void add_conjuncts(duckdb::ClientContext& context, Expr condition, std::vector<Expr>& out);

using ColumnTest = std::function<bool(const ColumnRef&)>;

/// Whether `condition` fails on every row in which all the columns that `blank` picks are NULL.
bool rejects_nulls(duckdb::ClientContext& context, const duckdb::Expression& condition, const ColumnTest& blank);

/// `operand comparison value`.
struct ConstantComparison {
  const duckdb::Expression* operand = nullptr;
  duckdb::ExpressionType comparison{};
  const duckdb::Value* value = nullptr;
};
std::optional<ConstantComparison> as_constant_comparison(const duckdb::Expression& condition);

/// The values that `condition` allows one operand, if it is `x = constant`, `x IN (constants)` or an OR of these.
struct ValueList {
  const duckdb::Expression* operand = nullptr;
  std::vector<const duckdb::Value*> values;
};
std::optional<ValueList> as_value_list(const duckdb::Expression& condition);

/// Whether every row that passes `given` passes `wanted`. Each side's columns are named by its own writer.
bool implies(duckdb::ClientContext& context, const duckdb::Expression& given, KeyWriter& given_keys,
             const duckdb::Expression& wanted, KeyWriter& wanted_keys);

}  // namespace galena
