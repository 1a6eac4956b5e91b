#include "sql/model/model_scope.h"

#include <algorithm>
#include <format>

#include "duckdb/parser/expression/columnref_expression.hpp"
#include "duckdb/parser/expression/function_expression.hpp"
#include "duckdb/parser/parsed_expression_iterator.hpp"
#include "duckdb/parser/parser.hpp"
#include "duckdb/planner/binder.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/expression_binder.hpp"
#include "model/suggest.h"
#include "sql/environment.h"

namespace galena {
namespace {

using duckdb::ColumnRefExpression;
using duckdb::ExpressionClass;
using duckdb::ParsedExpression;
using duckdb::StringUtil;

// Computed columns that each use the one before twice would otherwise double at every step.
constexpr size_t kMaxNodes = 20'000;

class RowBinder : public duckdb::ExpressionBinder {
 public:
  using ExpressionBinder::ExpressionBinder;

  duckdb::BindResult BindExpression(ModelScope::Parsed& parsed, duckdb::idx_t depth, bool root) override {
    switch (parsed->GetExpressionClass()) {
      case ExpressionClass::SUBQUERY:
      case ExpressionClass::WINDOW:
      case ExpressionClass::PARAMETER:
      case ExpressionClass::DEFAULT:
        throw duckdb::BinderException("a model's expression cannot hold a subquery, a window or a parameter");
      default:
        return ExpressionBinder::BindExpression(parsed, depth, root);
    }
  }

 protected:
  std::string UnsupportedAggregateMessage() override { return "an aggregate belongs only at the top of a measure"; }
};

Error not_repeatable(int line, const std::string& function) {
  return model_error(line, std::format("{}() depends on the clock, randomness or a setting", function),
                     "A stored value would go out of date. Use it in queries instead.");
}

void check_repeatable(const duckdb::Expression& bound, int line) {
  const duckdb::Expression* found = find_node(bound, [](const duckdb::Expression& node) {
    const auto* call = as<duckdb::BoundFunctionExpression>(node);
    return call != nullptr && (call->function.GetStability() != duckdb::FunctionStability::CONSISTENT ||
                               reads_environment(call->function.name, call->children.size()));
  });
  if (found != nullptr) throw not_repeatable(line, found->Cast<duckdb::BoundFunctionExpression>().function.name);
}

bool has_column(const BoundRelation& relation, const std::string& name) {
  return std::ranges::any_of(relation.columns,
                             [&](const ColumnSchema& column) { return StringUtil::CIEquals(column.name, name); });
}

}  // namespace

ModelScope::ModelScope(duckdb::ClientContext& context, const ModelDef& model, std::span<const BoundRelation> relations)
    : context_(context), model_(model), relations_(relations) {
  for (const NamedSql& computed : model.computed) {
    if (const auto aliases = aliases_with(computed.name); !aliases.empty()) {
      throw model_error(computed.line, std::format("'{}' is already a column of {}", computed.name, aliases.front()),
                        "Give the computed column another name.");
    }
  }
}

ModelScope::Parsed ModelScope::parse(const SqlText& text) const {
  // A bare column name needs no quotes, whatever is in it.
  duckdb::vector<std::string> expanding;
  size_t nodes = 0;
  Parsed parsed = duckdb::make_uniq<ColumnRefExpression>(text.sql);
  if (aliases_with(text.sql).empty() && find_computed(parsed->Cast<ColumnRefExpression>()) == nullptr) {
    parsed = parse_sql(text);
  }
  expand(parsed, text.line, expanding, nodes);
  return parsed;
}

ModelScope::Parsed ModelScope::parse_sql(const SqlText& text) const {
  for (const BoundRelation& relation : relations_) {
    const std::string column = text.sql.substr(std::min(text.sql.size(), relation.alias.size() + 1));
    if (StringUtil::CIStartsWith(text.sql, relation.alias + ".") && has_column(relation, column)) {
      return duckdb::make_uniq<ColumnRefExpression>(column, relation.alias);
    }
  }
  duckdb::vector<Parsed> list;
  try {
    // The parentheses keep a trailing FROM or WHERE from passing unseen.
    list = duckdb::Parser::ParseExpressionList("(" + text.sql + "\n)");
  } catch (const std::exception& failure) {
    throw model_error(text.line, std::format("cannot read '{}': {}", text.sql, duckdb::ErrorData(failure).RawMessage()),
                      "Write one SQL expression, with double quotes around names that have spaces.");
  }
  if (list.size() != 1) {
    throw model_error(text.line, std::format("'{}' is not one expression", text.sql), "Write one SQL expression.");
  }
  return std::move(list.front());
}

void ModelScope::expand(Parsed& parsed, int line, duckdb::vector<std::string>& expanding, size_t& nodes) const {
  if (++nodes > kMaxNodes) {
    throw model_error(line, std::format("the expression has more than {} parts once written out", kMaxNodes),
                      "Simplify its computed columns.");
  }
  if (parsed->GetExpressionClass() == ExpressionClass::FUNCTION) {
    const auto& call = parsed->Cast<duckdb::FunctionExpression>();
    if (reads_environment(call.function_name, call.children.size())) throw not_repeatable(line, call.function_name);
  }
  if (parsed->GetExpressionClass() != ExpressionClass::COLUMN_REF) {
    duckdb::ParsedExpressionIterator::EnumerateChildren(*parsed,
                                                        [&](Parsed& child) { expand(child, line, expanding, nodes); });
    return;
  }
  const auto& column = parsed->Cast<ColumnRefExpression>();
  const std::string name = column.GetColumnName();
  if (const NamedSql* computed = find_computed(column)) {
    if (std::ranges::contains(expanding, computed->name)) {
      throw model_error(computed->line, std::format("computed column '{}' is defined by itself", computed->name),
                        "Break the cycle: " + StringUtil::Join(expanding, " -> ") + ".");
    }
    expanding.push_back(computed->name);
    parsed = parse_sql({.sql = computed->sql, .line = computed->line});
    expand(parsed, computed->line, expanding, nodes);
    expanding.pop_back();
  } else if (const auto aliases = aliases_with(name); !column.IsQualified() && aliases.size() > 1) {
    throw model_error(line, std::format("'{}' is in both {} and {}", name, aliases[0], aliases[1]),
                      std::format("Write {1}.{0} or {2}.{0}.", name, aliases[0], aliases[1]));
  }
}

const NamedSql* ModelScope::find_computed(const ColumnRefExpression& column) const {
  const bool of_fact = !column.IsQualified() || (column.column_names.size() == 2 &&
                                                 StringUtil::CIEquals(column.GetTableName(), relations_[0].alias));
  const auto found = std::ranges::find_if(model_.computed, [&](const NamedSql& computed) {
    return of_fact && StringUtil::CIEquals(computed.name, column.GetColumnName());
  });
  return found == model_.computed.end() ? nullptr : &*found;
}

std::vector<std::string> ModelScope::aliases_with(const std::string& column) const {
  std::vector<std::string> aliases;
  for (const BoundRelation& relation : relations_) {
    if (has_column(relation, column)) aliases.push_back(relation.alias);
  }
  return aliases;
}

void ModelScope::throw_unknown(const std::string& name, int line) const {
  std::vector<std::string> known;
  known.reserve(model_.computed.size());
  for (const NamedSql& computed : model_.computed) known.push_back(computed.name);
  for (const BoundRelation& relation : relations_) {
    for (const ColumnSchema& column : relation.columns) {
      known.push_back(column.name);
      known.push_back(relation.alias + "." + column.name);
    }
  }
  duckdb::vector<std::string> aliases;
  for (const BoundRelation& relation : relations_) aliases.push_back(relation.alias);
  const std::optional<std::string> near = closest(name, known);
  throw model_error(line, std::format("model '{}' has no column '{}'", model_.name, name),
                    near ? std::format("Did you mean '{}'?", *near)
                         : std::format("Use a column of {}.", StringUtil::Join(aliases, ", ")));
}

std::optional<std::string> ModelScope::find_unknown(const ParsedExpression& parsed) const {
  std::optional<std::string> unknown;
  if (parsed.GetExpressionClass() == ExpressionClass::LAMBDA) return unknown;
  if (parsed.GetExpressionClass() == ExpressionClass::COLUMN_REF) {
    const auto& names = parsed.Cast<ColumnRefExpression>().column_names;
    const bool known = !aliases_with(names[0]).empty() || std::ranges::any_of(relations_, [&](const auto& relation) {
      return names.size() > 1 && StringUtil::CIEquals(relation.alias, names[0]) && has_column(relation, names[1]);
    });
    if (!known) unknown = StringUtil::Join(names, ".");
  }
  duckdb::ParsedExpressionIterator::EnumerateChildren(parsed, [&](const ParsedExpression& child) {
    if (!unknown) unknown = find_unknown(child);
  });
  return unknown;
}

Expr ModelScope::bind(Parsed parsed, int line) const {
  // A name such as current_date is no column and yet binds, so this only explains a failure.
  const std::optional<std::string> unknown = find_unknown(*parsed);
  Expr bound;
  try {
    const auto binder = duckdb::Binder::CreateBinder(context_);
    for (size_t at = 0; at < relations_.size(); ++at) {
      const BoundRelation& relation = relations_[at];
      duckdb::vector<std::string> names;
      for (const ColumnSchema& column : relation.columns) names.push_back(column.name);
      binder->bind_context.AddGenericBinding(at, relation.alias, names, {relation.types.begin(), relation.types.end()});
    }
    RowBinder rows(*binder, context_);
    duckdb::ExpressionBinder::QualifyColumnNames(*binder, parsed);
    bound = rows.Bind(parsed);
  } catch (const std::exception& failure) {
    if (unknown) throw_unknown(*unknown, line);
    throw model_error(line, duckdb::ErrorData(failure).RawMessage(), "Correct the expression; it is DuckDB's SQL.");
  }
  check_repeatable(*bound, line);
  fold_constants(context_, bound);
  return bound;
}

}  // namespace galena
