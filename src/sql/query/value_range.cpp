#include "sql/query/value_range.h"

#include <algorithm>
#include <cmath>

#include "duckdb/planner/expression/list.hpp"
#include "sql/aggregates.h"

namespace galena {
namespace {

using duckdb::Expression;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;

// Far above the rounding of the doubles in which bounds are worked out.
constexpr double kMargin = 1e-12;
// No sum of doubles this small can reach infinity, in any order.
constexpr double kLargestSafeDouble = 1e280;

bool is_exact_number(const LogicalType& type) {
  return is_exact(type) && type.id() != LogicalTypeId::BOOLEAN;
}

InputRange range_of_type(const LogicalType& type) {
  if (type.id() == LogicalTypeId::DOUBLE) return {.low = -kLargestSafeDouble, .high = kLargestSafeDouble};
  return {.low = duckdb::Value::MinimumValue(type).GetValue<double>(),
          .high = duckdb::Value::MaximumValue(type).GetValue<double>()};
}

InputRange spanning(std::initializer_list<double> values) {
  return {.low = std::min(values), .high = std::max(values)};
}

double magnitude(InputRange range) {
  return std::max(-range.low, range.high);
}

// `result`, if it fits `type` by more than the rounding of numbers of that `size`.
std::optional<InputRange> within(const LogicalType& type, InputRange result, double size) {
  const InputRange limits = range_of_type(type);
  const double slack = size * kMargin;
  const bool low_fits = result.low - slack >= limits.low || (result.low >= 0 && slack < 0.5);
  if (!low_fits || !(result.high + slack <= limits.high)) return std::nullopt;
  return result;
}

std::optional<InputRange> arithmetic_range(const Arithmetic& operation, const LogicalType& type, InputRange left,
                                           InputRange right) {
  if (operation.symbol == '*') {
    const InputRange product =
        spanning({left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high});
    return within(type, product, magnitude(product));
  }
  if (operation.symbol == '-') right = {.low = -right.high, .high = -right.low};
  return within(type, {.low = left.low + right.low, .high = left.high + right.high},
                magnitude(left) + magnitude(right));
}

// The values that a CASE or a coalesce can take.
std::vector<const Expression*> alternatives_of(const Expression& expression) {
  std::vector<const Expression*> alternatives;
  if (const auto* choice = as<duckdb::BoundCaseExpression>(expression)) {
    for (const duckdb::BoundCaseCheck& check : choice->case_checks) alternatives.push_back(check.then_expr.get());
    alternatives.push_back(choice->else_expr.get());
  } else if (expression.GetExpressionType() == duckdb::ExpressionType::OPERATOR_COALESCE) {
    for_each_child(expression, [&](const Expression& child) { alternatives.push_back(&child); });
  }
  return alternatives;
}

}  // namespace

uint8_t scale_of(const LogicalType& type) {
  return type.id() == LogicalTypeId::DECIMAL ? duckdb::DecimalType::GetScale(type) : 0;
}

std::optional<Arithmetic> as_arithmetic(const Expression& expression) {
  const auto* call = as<duckdb::BoundFunctionExpression>(expression);
  if (call == nullptr || call->children.size() != 2 || !is_exact_number(call->return_type)) return std::nullopt;
  const std::string& name = call->function.name;
  const LogicalType& left = call->children[0]->return_type;
  const LogicalType& right = call->children[1]->return_type;
  if (!is_exact_number(left) || !is_exact_number(right)) return std::nullopt;
  const uint8_t scale = scale_of(call->return_type);
  const bool fits = name == "*" ? scale_of(left) + scale_of(right) == scale
                                : (name == "+" || name == "-") && scale_of(left) == scale && scale_of(right) == scale;
  if (!fits) return std::nullopt;
  return Arithmetic{.symbol = name[0], .left = call->children[0].get(), .right = call->children[1].get()};
}

const Expression* as_negation(const Expression& expression) {
  const auto* call = as<duckdb::BoundFunctionExpression>(expression);
  const bool negates = call != nullptr && call->function.name == "-" && call->children.size() == 1 &&
                       is_exact_number(call->return_type) && !call->return_type.IsUnsigned();
  return negates ? call->children[0].get() : nullptr;
}

const Expression* as_number_cast(const Expression& expression) {
  const auto* cast = as<duckdb::BoundCastExpression>(expression);
  if (cast == nullptr || cast->try_cast || !is_exact_number(cast->child->return_type)) return nullptr;
  const LogicalType& to = cast->return_type;
  const bool keeps =
      to.id() == LogicalTypeId::DOUBLE || (is_exact_number(to) && scale_of(to) >= scale_of(cast->child->return_type));
  return keeps ? cast->child.get() : nullptr;
}

std::optional<Scaling> as_scaling(const Expression& expression) {
  const auto* call = as<duckdb::BoundFunctionExpression>(expression);
  if (call == nullptr || call->children.size() != 2 || (call->function.name != "*" && call->function.name != "/") ||
      call->return_type.id() != LogicalTypeId::DOUBLE) {
    return std::nullopt;
  }
  const bool divides = call->function.name == "/";
  const size_t at = divides || constant_value(*call->children[1]) != nullptr ? 1 : 0;
  const duckdb::Value* constant = constant_value(*call->children[at]);
  if (constant == nullptr || constant->IsNull() || !std::isnormal(constant->GetValue<double>())) return std::nullopt;
  return Scaling{.operand = call->children[1 - at].get(), .constant = constant->GetValue<double>(), .divides = divides};
}

std::optional<InputRange> safe_range(const Expression& expression, const KnownRange& known) {
  const LogicalType& type = expression.return_type;
  if (!is_exact_number(type) && type.id() != LogicalTypeId::DOUBLE) return std::nullopt;
  if (const duckdb::Value* constant = constant_value(expression)) {
    const double value = constant->IsNull() ? 0 : constant->GetValue<double>();
    return std::isfinite(value) ? std::optional(spanning({value})) : std::nullopt;
  }
  if (const std::optional<InputRange> recorded = known(expression)) return recorded;
  if (as<ColumnRef>(expression) != nullptr && is_exact_number(type)) return range_of_type(type);

  if (const Expression* inner = as_number_cast(expression)) {
    const auto range = safe_range(*inner, known);
    return !range || is_widening(inner->return_type, type) ? range : within(type, *range, magnitude(*range));
  }
  if (const Expression* inner = as_negation(expression)) {
    const auto range = safe_range(*inner, known);
    return range ? within(type, spanning({-range->low, -range->high}), magnitude(*range)) : range;
  }
  if (const std::optional<Arithmetic> operation = as_arithmetic(expression)) {
    const auto left = safe_range(*operation->left, known);
    const auto right = left ? safe_range(*operation->right, known) : left;
    return right ? arithmetic_range(*operation, type, *left, *right) : right;
  }
  if (const std::optional<Scaling> scaling = as_scaling(expression)) {
    const auto range = safe_range(*scaling->operand, known);
    if (!range || magnitude(*range) > kLargestSafeDouble) return std::nullopt;
    const double factor = scaling->divides ? 1 / scaling->constant : scaling->constant;
    return within(type, spanning({range->low * factor, range->high * factor}), 0);
  }
  std::optional<InputRange> all;
  for (const Expression* alternative : alternatives_of(expression)) {
    const auto range = safe_range(*alternative, known);
    if (!range) return std::nullopt;
    all = all ? spanning({all->low, all->high, range->low, range->high}) : *range;
  }
  return all;
}

}  // namespace galena
