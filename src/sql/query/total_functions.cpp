#include "sql/query/total_functions.h"

#include <cmath>

#include "duckdb/common/vector_operations/binary_executor.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "sql/query/value_range.h"

namespace galena {
namespace {

using duckdb::DataChunk;
using duckdb::ExpressionState;
using duckdb::Hugeint;
using duckdb::hugeint_t;
using duckdb::LogicalType;
using duckdb::Vector;

template <typename Left, typename Right, typename Result, typename Operation>
void apply(DataChunk& input, Vector& result, Operation operation) {
  duckdb::BinaryExecutor::Execute<Left, Right, Result>(input.data[0], input.data[1], result, input.size(), operation);
}

}  // namespace

LogicalType total_type(const LogicalType& type) {
  if (type.id() == duckdb::LogicalTypeId::DECIMAL) return LogicalType::DECIMAL(38, scale_of(type));
  return type.id() == duckdb::LogicalTypeId::DOUBLE ? LogicalType::DOUBLE : LogicalType::HUGEINT;
}

Expr private_call(const std::string& name, const LogicalType& type, duckdb::vector<Expr> arguments,
                  duckdb::scalar_function_t function) {
  duckdb::vector<LogicalType> types;
  for (const Expr& argument : arguments) types.push_back(argument->return_type);
  duckdb::ScalarFunction scalar("galena_" + name, std::move(types), type, std::move(function));
  scalar.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  scalar.SetFallible();
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(type, std::move(scalar), std::move(arguments), nullptr);
}

Expr combine_totals(char symbol, Expr left, Expr right, const LogicalType& type) {
  const auto exact = [symbol](DataChunk& input, ExpressionState&, Vector& result) {
    apply<hugeint_t, hugeint_t, hugeint_t>(input, result, [symbol](hugeint_t a, hugeint_t b) {
      if (symbol == '*') return Hugeint::Multiply(a, b);
      return symbol == '+' ? Hugeint::Add(a, b) : Hugeint::Subtract(a, b);
    });
  };
  const auto floating = [symbol](DataChunk& input, ExpressionState&, Vector& result) {
    apply<double, double, double>(input, result, [symbol](double a, double b) {
      if (symbol == '*') return a * b;
      return symbol == '+' ? a + b : a - b;
    });
  };
  // DuckDB tells functions apart by their names and argument types.
  return private_call(symbol + type.ToString(), type, expressions(std::move(left), std::move(right)),
                      type.id() == duckdb::LogicalTypeId::DOUBLE ? duckdb::scalar_function_t(floating) : exact);
}

Expr average_of(Expr total, Expr count) {
  const auto average = [](DataChunk& input, ExpressionState&, Vector& result) {
    const LogicalType& type = input.data[0].GetType();
    if (type.id() == duckdb::LogicalTypeId::DOUBLE) {
      apply<double, int64_t, double>(input, result, [](double sum, int64_t n) { return sum / static_cast<double>(n); });
      return;
    }
    const long double unit = Hugeint::Cast<double>(Hugeint::POWERS_OF_TEN[scale_of(type)]);
    apply<hugeint_t, int64_t, double>(input, result, [unit](hugeint_t sum, int64_t n) {
      return static_cast<double>(Hugeint::Cast<long double>(sum) / (static_cast<long double>(n) * unit));
    });
  };
  return private_call("average", LogicalType::DOUBLE, expressions(std::move(total), std::move(count)), average);
}

}  // namespace galena
