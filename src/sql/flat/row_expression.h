#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "duckdb/execution/expression_executor.hpp"
#include "sql/bound_model.h"

namespace galena {

/// A column of one of a model's relations.
struct RelationColumn {
  size_t relation = 0;
  size_t position = 0;
  auto operator<=>(const RelationColumn&) const = default;
};

/// The column that `expression` is, if it is no more than that.
std::optional<RelationColumn> as_column(const duckdb::Expression& expression);
/// The columns that `expression` reads, ascending and without repeats.
std::vector<RelationColumn> columns_of(const duckdb::Expression& expression);
/// A copy of `expression` with each column replaced.
Expr replace_columns(const duckdb::Expression& expression,
                     const std::function<Expr(RelationColumn, const duckdb::LogicalType&)>& replacement);

/// A batch of at most STANDARD_VECTOR_SIZE rows.
class RowSource {
 public:
  virtual ~RowSource() = default;
  virtual size_t size() const = 0;
  /// Makes `out` refer to the column's values.
  virtual void read(RelationColumn column, duckdb::Vector& out) const = 0;
};

/// A chunk of one table, which holds the columns at `positions` in its schema.
class ChunkRows : public RowSource {
 public:
  ChunkRows(const duckdb::DataChunk& chunk, std::span<const size_t> positions) : chunk_(chunk), positions_(positions) {}

  size_t size() const override { return chunk_.size(); }
  void read(RelationColumn column, duckdb::Vector& out) const override { out.Reference(at(column.position)); }
  const duckdb::Vector& at(size_t position) const;

 private:
  const duckdb::DataChunk& chunk_;
  std::span<const size_t> positions_;
};

/// Some of the rows of another source.
class PickedRows : public RowSource {
 public:
  PickedRows(const RowSource& source, std::span<Code> rows) : source_(source), rows_(rows) {}

  size_t size() const override { return rows_.size(); }
  void read(RelationColumn column, duckdb::Vector& out) const override;

 private:
  const RowSource& source_;
  std::span<Code> rows_;
};

/// Evaluates one of a model's expressions, for one thread. A failure on the data is an Error(BadSource).
class RowExpression {
 public:
  /// `what` names it in errors, such as "the measure 'revenue'".
  RowExpression(duckdb::ClientContext& context, const duckdb::Expression& expression, std::string what);

  /// The result lasts until the next call, and no longer than the rows.
  duckdb::Vector& evaluate(const RowSource& rows);
  /// Lists the rows for which a condition is true, and returns their number.
  size_t select(const RowSource& rows, duckdb::SelectionVector& passed);

 private:
  template <typename Action>
  auto run(const RowSource& rows, const Action& action);

  std::string what_;
  std::vector<RelationColumn> columns_;
  Expr expression_;
  duckdb::ExpressionExecutor executor_;
  duckdb::DataChunk input_;
  duckdb::DataChunk output_;
};

}  // namespace galena
