#include "sql/expression.h"

#include "duckdb/catalog/catalog.hpp"
#include "duckdb/catalog/catalog_entry/aggregate_function_catalog_entry.hpp"
#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/function/function_binder.hpp"
#include "duckdb/function/lambda_functions.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/expression_iterator.hpp"

namespace galena {

using duckdb::Expression;
using duckdb::ExpressionType;
using duckdb::LogicalType;
using duckdb::make_uniq;

const duckdb::Value* constant_value(const Expression& expression) {
  const auto* constant = as<duckdb::BoundConstantExpression>(expression);
  return constant != nullptr ? &constant->value : nullptr;
}

bool is_null_constant(const Expression& expression) {
  const duckdb::Value* value = constant_value(expression);
  return value != nullptr && value->IsNull();
}

void for_each_child(const Expression& expression, const std::function<void(const Expression&)>& visit) {
  duckdb::ExpressionIterator::EnumerateChildren(expression, visit);
}

void for_each_column(const Expression& expression, const std::function<void(const ColumnRef&)>& visit) {
  if (const auto* column = as<ColumnRef>(expression)) {
    visit(*column);
  } else {
    for_each_child(expression, [&](const Expression& child) { for_each_column(child, visit); });
  }
}

const Expression* find_node(const Expression& expression, const std::function<bool(const Expression&)>& test) {
  if (test(expression)) return &expression;
  const Expression* found = nullptr;
  const auto* call = as<duckdb::BoundFunctionExpression>(expression);
  if (call != nullptr && call->function.HasBindLambdaCallback() && call->bind_info) {
    const auto* lambda = dynamic_cast<const duckdb::ListLambdaBindData*>(call->bind_info.get());
    if (lambda != nullptr && lambda->lambda_expr) found = find_node(*lambda->lambda_expr, test);
  }
  for_each_child(expression, [&](const Expression& child) {
    if (found == nullptr) found = find_node(child, test);
  });
  return found;
}

bool is_volatile(const Expression& expression) {
  return find_node(expression, [](const Expression& node) {
           const auto* call = as<duckdb::BoundFunctionExpression>(node);
           return call != nullptr && call->function.GetStability() == duckdb::FunctionStability::VOLATILE;
         }) != nullptr;
}

void replace_nodes(Expr& expression, const std::function<Expr(const Expression&)>& replace) {
  if (Expr replacement = replace(*expression)) {
    if (expression->return_type.id() == duckdb::LogicalTypeId::VARCHAR) {
      replacement->return_type = expression->return_type;
    }
    expression = std::move(replacement);
    return;
  }
  duckdb::ExpressionIterator::EnumerateChildren(*expression, [&](Expr& child) { replace_nodes(child, replace); });
}

void fold_constants(duckdb::ClientContext& context, Expr& expression) {
  replace_nodes(expression, [&](const Expression& node) -> Expr {
    if (constant_value(node) != nullptr || !node.IsFoldable()) return nullptr;
    duckdb::Value value;
    if (!duckdb::ExpressionExecutor::TryEvaluateScalar(context, node, value)) return nullptr;
    Expr folded = make_constant(std::move(value));
    const auto* cast = as<duckdb::BoundCastExpression>(node);
    if (cast != nullptr && !cast->try_cast && constant_value(*cast->child) != nullptr) {
      folded->SetQueryLocation(cast->child->GetQueryLocation());  // it is still that literal, with a type
    }
    return folded;
  });
}

void split_conjuncts(Expr expression, std::vector<Expr>& out) {
  if (expression->GetExpressionType() != ExpressionType::CONJUNCTION_AND) {
    out.push_back(std::move(expression));
    return;
  }
  for (Expr& term : expression->Cast<duckdb::BoundConjunctionExpression>().children) {
    split_conjuncts(std::move(term), out);
  }
}

Expr combine(ExpressionType conjunction, std::vector<Expr> terms) {
  if (terms.size() == 1) return std::move(terms.front());
  auto all = make_uniq<duckdb::BoundConjunctionExpression>(conjunction);
  for (Expr& term : terms) all->children.push_back(std::move(term));
  return all;
}

bool is_widening(const LogicalType& from, const LogicalType& to) {
  if (from.IsIntegral() && to.IsIntegral()) {
    const size_t from_size = duckdb::GetTypeIdSize(from.InternalType());
    const size_t to_size = duckdb::GetTypeIdSize(to.InternalType());
    if (from.IsSigned() == to.IsSigned()) return from_size <= to_size;
    return to.IsSigned() && from_size < to_size;
  }
  if (to.id() != duckdb::LogicalTypeId::DECIMAL) return false;
  if (!from.IsIntegral() && from.id() != duckdb::LogicalTypeId::DECIMAL) return false;
  if (from.IsIntegral() && duckdb::GetTypeIdSize(from.InternalType()) > sizeof(int64_t)) return false;
  uint8_t width = 0;
  uint8_t scale = 0;
  return from.GetDecimalProperties(width, scale) && scale <= duckdb::DecimalType::GetScale(to) &&
         width - scale <= duckdb::DecimalType::GetWidth(to) - duckdb::DecimalType::GetScale(to);
}

const Expression& without_widening(const Expression& expression) {
  const Expression* inner = &expression;
  while (const auto* cast = as<duckdb::BoundCastExpression>(*inner)) {
    if (!is_widening(cast->child->return_type, cast->return_type)) break;
    inner = cast->child.get();
  }
  return *inner;
}

Expr make_column(const LogicalType& type, size_t table, size_t column) {
  return make_uniq<ColumnRef>(type, duckdb::ColumnBinding(table, column));
}

Expr make_constant(duckdb::Value value) {
  return make_uniq<duckdb::BoundConstantExpression>(std::move(value));
}

Expr make_null(const LogicalType& type) {
  return make_constant(duckdb::Value(type));
}

Expr make_when(Expr condition, Expr value) {
  Expr otherwise = make_null(value->return_type);
  return make_uniq<duckdb::BoundCaseExpression>(std::move(condition), std::move(value), std::move(otherwise));
}

Expr make_test(ExpressionType test, Expr operand) {
  auto result = make_uniq<duckdb::BoundOperatorExpression>(test, LogicalType::BOOLEAN);
  result->children.push_back(std::move(operand));
  return result;
}

Expr make_cast(duckdb::ClientContext& context, Expr operand, const LogicalType& type) {
  return duckdb::BoundCastExpression::AddCastToType(context, std::move(operand), type);
}

Expr make_call(duckdb::ClientContext& context, const std::string& name, duckdb::vector<Expr> arguments) {
  duckdb::ErrorData error;
  Expr call = duckdb::FunctionBinder(context).BindScalarFunction(DEFAULT_SCHEMA, name, std::move(arguments), error);
  if (!call) error.Throw();
  return call;
}

Expr make_aggregate(duckdb::ClientContext& context, const std::string& name, duckdb::vector<Expr> arguments,
                    bool distinct) {
  auto& entry = duckdb::Catalog::GetSystemCatalog(context).GetEntry<duckdb::AggregateFunctionCatalogEntry>(
      context, DEFAULT_SCHEMA, name);
  duckdb::vector<LogicalType> types;
  for (const Expr& argument : arguments) types.push_back(argument->return_type);
  duckdb::FunctionBinder binder(context);
  duckdb::ErrorData error;
  const duckdb::optional_idx overload = binder.BindFunction(entry.name, entry.functions, types, error);
  if (!overload.IsValid()) error.Throw();
  return binder.BindAggregateFunction(entry.functions.GetFunctionByOffset(overload.GetIndex()), std::move(arguments),
                                      nullptr,
                                      distinct ? duckdb::AggregateType::DISTINCT : duckdb::AggregateType::NON_DISTINCT);
}

}  // namespace galena
