#include "sql/expression_key.h"

#include <algorithm>
#include <format>

#include "duckdb/main/client_context.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/expression_binder.hpp"
#include "sql/database.h"

namespace galena {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;

bool is_zoned(const duckdb::LogicalType& type) {
  return duckdb::ExpressionBinder::ContainsType(type, duckdb::LogicalTypeId::TIMESTAMP_TZ) ||
         duckdb::ExpressionBinder::ContainsType(type, duckdb::LogicalTypeId::TIME_TZ);
}

// Whether the function's result depends on more than its name and remaining arguments.
bool hides_meaning(const duckdb::BoundFunctionExpression& call) {
  const std::string& name = call.function.name;
  return call.function.HasBindLambdaCallback() || !call.function.original_arguments.empty() || name == "alias" ||
         name.ends_with("_sort") || name.ends_with("grade_up");
}

bool is_symmetric(ExpressionType comparison) {
  return duckdb::FlipComparisonExpression(comparison) == comparison;
}

}  // namespace

KeyWriter::KeyWriter(duckdb::ClientContext& context, ColumnNamer name_column, std::string origin)
    : context_(context), name_column_(std::move(name_column)), origin_(std::move(origin)) {}

std::string KeyWriter::key(const Expression& expression) {
  std::string out;
  write(expression, out);
  return out;
}

void KeyWriter::write(const Expression& expression, std::string& out) {
  const ExpressionType type = expression.GetExpressionType();
  switch (expression.GetExpressionClass()) {
    case ExpressionClass::BOUND_COLUMN_REF:
      name_column_(expression.Cast<ColumnRef>(), out);
      return;
    case ExpressionClass::BOUND_CONSTANT: {
      const duckdb::Value& value = *constant_value(expression);
      // A nested value's plain text does not tell NULL from 'NULL'.
      out += value.IsNull() ? "NULL" : quote_text(value.type().IsNested() ? value.ToSQLString() : value.ToString());
      out += "::" + expression.return_type.ToString();
      return;
    }
    case ExpressionClass::BOUND_CAST:
      out += expression.Cast<duckdb::BoundCastExpression>().try_cast ? "try_cast" : "cast";
      write_operands(expression, false, out);
      out += "::" + expression.return_type.ToString();
      write_time_zone(expression, out);
      return;
    case ExpressionClass::BOUND_FUNCTION: {
      const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
      out += call.function.name;
      write_operands(expression, call.function.name == "+" || call.function.name == "*", out);
      out += "::" + expression.return_type.ToString();
      write_time_zone(expression, out);
      if (hides_meaning(call)) {
        out += origin_.empty() ? std::format("?{}", static_cast<const void*>(&call)) : "?" + quote_text(origin_);
      }
      return;
    }
    case ExpressionClass::BOUND_COMPARISON:
      if (type == ExpressionType::COMPARE_GREATERTHAN || type == ExpressionType::COMPARE_GREATERTHANOREQUALTO) {
        const auto& comparison = expression.Cast<duckdb::BoundComparisonExpression>();
        out += std::format("{}({},{})", duckdb::ExpressionTypeToString(duckdb::FlipComparisonExpression(type)),
                           key(*comparison.right), key(*comparison.left));
        return;
      }
      out += duckdb::ExpressionTypeToString(type);
      write_operands(expression, is_symmetric(type), out);
      return;
    case ExpressionClass::BOUND_BETWEEN: {
      const auto& between = expression.Cast<duckdb::BoundBetweenExpression>();
      out += std::format("BETWEEN{:d}{:d}", between.lower_inclusive, between.upper_inclusive);
      write_operands(expression, false, out);
      return;
    }
    default:
      out += duckdb::ExpressionTypeToString(type);
      write_operands(expression, expression.GetExpressionClass() == ExpressionClass::BOUND_CONJUNCTION, out);
  }
}

void KeyWriter::write_operands(const Expression& expression, bool in_any_order, std::string& out) {
  std::vector<std::string> operands;
  for_each_child(expression, [&](const Expression& child) { operands.push_back(key(child)); });
  if (in_any_order) std::ranges::sort(operands);
  out += '(';
  for (size_t at = 0; at < operands.size(); ++at) {
    if (at != 0) out += ',';
    out += operands[at];
  }
  out += ')';
}

void KeyWriter::write_time_zone(const Expression& expression, std::string& out) {
  bool zoned = is_zoned(expression.return_type);
  for_each_child(expression, [&](const Expression& child) { zoned = zoned || is_zoned(child.return_type); });
  if (!zoned) return;
  duckdb::Value zone;
  duckdb::Value calendar;
  context_.TryGetCurrentSetting("TimeZone", zone);
  context_.TryGetCurrentSetting("Calendar", calendar);
  time_zone_ = zone.ToString();
  out += std::format("@{}/{}", time_zone_, calendar.ToString());
}

}  // namespace galena
