#include "sql/query/conditions.h"

#include <algorithm>
#include <format>

#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/expression_iterator.hpp"
#include "sql/value_codec.h"

namespace galena {
namespace {

using duckdb::Expression;
using duckdb::ExpressionType;
using duckdb::Value;

bool is_true(const Expression& expression) {
  const Value* value = constant_value(expression);
  return value != nullptr && !value->IsNull() && value->GetValue<bool>();
}

// Moves what all the branches share into `out`, and returns the rest, or null if nothing is left to test.
Expr factor_branches(duckdb::ClientContext& context, Expr any, std::vector<Expr>& out) {
  auto& branches = any->Cast<duckdb::BoundConjunctionExpression>().children;
  if (std::ranges::none_of(branches, [](const Expr& branch) {
        return branch->GetExpressionType() == ExpressionType::CONJUNCTION_AND;
      })) {
    return any;
  }
  KeyWriter writer(context, [](const ColumnRef& column, std::string& key) { key += column.binding.ToString(); });
  std::vector<std::vector<Expr>> terms(branches.size());
  std::vector<std::vector<std::string>> keys(branches.size());
  for (size_t branch = 0; branch < branches.size(); ++branch) {
    split_conjuncts(std::move(branches[branch]), terms[branch]);
    for (const Expr& term : terms[branch]) keys[branch].push_back(writer.key(*term));
  }
  std::vector<Expr> rest;
  for (size_t branch = 0; branch < terms.size(); ++branch) {
    std::vector<Expr> own;
    for (size_t term = 0; term < terms[branch].size(); ++term) {
      const auto has_it = [&](const auto& other) { return std::ranges::contains(other, keys[branch][term]); };
      if (!std::ranges::all_of(keys, has_it)) {
        own.push_back(std::move(terms[branch][term]));
      } else if (branch == 0) {
        // It now stands for the literals of every branch, so it must not be taken for those of the first.
        duckdb::ExpressionIterator::EnumerateExpression(terms[branch][term],
                                                        [](Expression& node) { node.SetQueryLocation({}); });
        out.push_back(std::move(terms[branch][term]));
      }
    }
    if (own.empty()) own.push_back(make_constant(Value::BOOLEAN(true)));
    rest.push_back(combine(ExpressionType::CONJUNCTION_AND, std::move(own)));
  }
  if (std::ranges::any_of(rest, [](const Expr& branch) { return is_true(*branch); })) return nullptr;
  return combine(ExpressionType::CONJUNCTION_OR, std::move(rest));
}

// The value of `expression` where `blank` is NULL, if no other column bears on it.
std::optional<Value> value_when_blank(duckdb::ClientContext& context, const Expression& expression,
                                      const ColumnTest& blank) {
  bool only_blank = true;
  for_each_column(expression, [&](const ColumnRef& column) { only_blank = only_blank && blank(column); });
  if (!only_blank) return std::nullopt;
  Expr copy = expression.Copy();
  replace_nodes(copy,
                [](const Expression& node) { return as<ColumnRef>(node) ? make_null(node.return_type) : nullptr; });
  fold_constants(context, copy);
  const Value* value = constant_value(*copy);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

bool is_lower_bound(ExpressionType type) {
  return type == ExpressionType::COMPARE_GREATERTHAN || type == ExpressionType::COMPARE_GREATERTHANOREQUALTO;
}

bool is_upper_bound(ExpressionType type) {
  return is_lower_bound(duckdb::FlipComparisonExpression(type));
}

bool bound_implies(const ConstantComparison& given, const ConstantComparison& wanted) {
  if (given.value->IsNull() || wanted.value->IsNull() || given.value->type() != wanted.value->type()) return false;
  const bool lower = is_lower_bound(given.comparison) && is_lower_bound(wanted.comparison);
  if (!lower && !(is_upper_bound(given.comparison) && is_upper_bound(wanted.comparison))) return false;
  if (*given.value != *wanted.value) return lower == (*given.value > *wanted.value);
  return given.comparison == wanted.comparison || given.comparison == ExpressionType::COMPARE_GREATERTHAN ||
         given.comparison == ExpressionType::COMPARE_LESSTHAN;
}

}  // namespace

void add_conjuncts(duckdb::ClientContext& context, Expr condition, std::vector<Expr>& out) {
  std::vector<Expr> terms;
  split_conjuncts(std::move(condition), terms);
  for (Expr& term : terms) {
    if (term->GetExpressionType() == ExpressionType::CONJUNCTION_OR) {
      term = factor_branches(context, std::move(term), out);
    }
    if (term && !is_true(*term)) out.push_back(std::move(term));
  }
}

bool rejects_nulls(duckdb::ClientContext& context, const Expression& condition, const ColumnTest& blank) {
  bool mentions = false;
  for_each_column(condition, [&](const ColumnRef& column) { mentions = mentions || blank(column); });
  if (!mentions) return false;
  if (const auto value = value_when_blank(context, condition, blank))
    return value->IsNull() || !value->GetValue<bool>();

  const auto is_null = [&](const Expr& operand) {
    const auto value = value_when_blank(context, *operand, blank);
    return value && value->IsNull();
  };
  const ExpressionType type = condition.GetExpressionType();
  if (const auto* terms = as<duckdb::BoundConjunctionExpression>(condition)) {
    const auto rejects = [&](const Expr& term) { return rejects_nulls(context, *term, blank); };
    return type == ExpressionType::CONJUNCTION_AND ? std::ranges::any_of(terms->children, rejects)
                                                   : std::ranges::all_of(terms->children, rejects);
  }
  const auto* comparison = as<duckdb::BoundComparisonExpression>(condition);
  return comparison != nullptr && type != ExpressionType::COMPARE_DISTINCT_FROM &&
         type != ExpressionType::COMPARE_NOT_DISTINCT_FROM && (is_null(comparison->left) || is_null(comparison->right));
}

std::optional<ConstantComparison> as_constant_comparison(const Expression& condition) {
  const auto* comparison = as<duckdb::BoundComparisonExpression>(condition);
  if (comparison == nullptr) return std::nullopt;
  const ExpressionType type = condition.GetExpressionType();
  if (const Value* value = constant_value(*comparison->right)) return {{comparison->left.get(), type, value}};
  if (const Value* value = constant_value(*comparison->left)) {
    return {{comparison->right.get(), duckdb::FlipComparisonExpression(type), value}};
  }
  return std::nullopt;
}

std::optional<ValueList> as_value_list(const Expression& condition) {
  ValueList list;
  switch (condition.GetExpressionType()) {
    case ExpressionType::COMPARE_EQUAL: {
      const auto equality = as_constant_comparison(condition);
      if (!equality) return std::nullopt;
      return ValueList{.operand = equality->operand, .values = {equality->value}};
    }
    case ExpressionType::COMPARE_IN:
      for (const Expr& child : condition.Cast<duckdb::BoundOperatorExpression>().children) {
        if (list.operand == nullptr) {
          list.operand = child.get();
        } else if (list.values.emplace_back(constant_value(*child)) == nullptr) {
          return std::nullopt;
        }
      }
      return list;
    case ExpressionType::CONJUNCTION_OR:
      for (const Expr& child : condition.Cast<duckdb::BoundConjunctionExpression>().children) {
        const std::optional<ValueList> branch = as_value_list(*child);
        if (!branch || (list.operand != nullptr && !list.operand->Equals(*branch->operand))) return std::nullopt;
        list.operand = branch->operand;
        list.values.insert(list.values.end(), branch->values.begin(), branch->values.end());
      }
      return list;
    default:
      return std::nullopt;
  }
}

bool implies(duckdb::ClientContext& context, const Expression& given, KeyWriter& given_keys, const Expression& wanted,
             KeyWriter& wanted_keys) {
  if (const auto list = as_value_list(given); list && equal_by_bytes(list->operand->return_type)) {
    const std::string operand = given_keys.key(*list->operand);
    return std::ranges::all_of(list->values, [&](const Value* value) {
      if (value->IsNull()) return true;
      Expr test = wanted.Copy();
      replace_nodes(test, [&](const Expression& node) {
        return wanted_keys.key(node) == operand ? make_constant(*value) : nullptr;
      });
      fold_constants(context, test);
      return is_true(*test);
    });
  }
  const auto bound = as_constant_comparison(given);
  const auto wanted_bound = as_constant_comparison(wanted);
  return bound && wanted_bound && equal_by_bytes(bound->operand->return_type) &&
         given_keys.key(*bound->operand) == wanted_keys.key(*wanted_bound->operand) &&
         bound_implies(*bound, *wanted_bound);
}

}  // namespace galena
