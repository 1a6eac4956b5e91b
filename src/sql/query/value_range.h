#pragma once

#include <functional>
#include <optional>

#include "catalog/records.h"
#include "sql/expression.h"

namespace galena {

/// One of +, - and * on two exact numbers.
struct Arithmetic {
  char symbol = '+';
  const duckdb::Expression* left = nullptr;
  const duckdb::Expression* right = nullptr;
};
std::optional<Arithmetic> as_arithmetic(const duckdb::Expression& expression);

/// The x of -x.
const duckdb::Expression* as_negation(const duckdb::Expression& expression);

/// The x of a cast that keeps every number as it is unless it overflows, or that only rounds it to a DOUBLE.
const duckdb::Expression* as_number_cast(const duckdb::Expression& expression);

/// `operand` times or divided by a DOUBLE constant that is neither zero nor infinite.
struct Scaling {
  const duckdb::Expression* operand = nullptr;
  double constant = 1;
  bool divides = false;
};
std::optional<Scaling> as_scaling(const duckdb::Expression& expression);

/// What a build recorded of an expression that it evaluated on every row.
using KnownRange = std::function<std::optional<InputRange>(const duckdb::Expression&)>;

/// Bounds on a number, if they prove that evaluating it overflows on no row. A sum may be taken apart only then:
/// where DuckDB would fail on a row, an index must not answer.
std::optional<InputRange> safe_range(const duckdb::Expression& expression, const KnownRange& known);

/// The digits after the point of an exact type.
uint8_t scale_of(const duckdb::LogicalType& type);

}  // namespace galena
