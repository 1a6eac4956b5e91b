#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "duckdb/parser/expression/columnref_expression.hpp"
#include "sql/bound_model.h"

namespace galena {

/// Binds the SQL text of a model against its relations and computed columns. Every fault is thrown as
/// Error(BadModel), with its line. Needs an open transaction.
class ModelScope {
 public:
  using Parsed = duckdb::unique_ptr<duckdb::ParsedExpression>;

  /// The arguments must outlive it.
  ModelScope(duckdb::ClientContext& context, const ModelDef& model, std::span<const BoundRelation> relations);

  /// One expression, with computed columns written out.
  Parsed parse(const SqlText& text) const;
  /// Binds an expression over one row, folds its constants, and checks that it depends on that row alone.
  Expr bind(Parsed parsed, int line) const;

 private:
  Parsed parse_sql(const SqlText& text) const;
  void expand(Parsed& parsed, int line, duckdb::vector<std::string>& expanding, size_t& nodes) const;
  const NamedSql* find_computed(const duckdb::ColumnRefExpression& column) const;
  std::vector<std::string> aliases_with(const std::string& column) const;
  [[noreturn]] void throw_unknown(const std::string& name, int line) const;
  std::optional<std::string> find_unknown(const duckdb::ParsedExpression& parsed) const;

  duckdb::ClientContext& context_;
  const ModelDef& model_;
  std::span<const BoundRelation> relations_;
};

}  // namespace galena
