#include "sql/flat/row_expression.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "duckdb/planner/expression/bound_reference_expression.hpp"
#include "sql/database.h"

namespace galena {

std::optional<RelationColumn> as_column(const duckdb::Expression& expression) {
  const auto* column = as<ColumnRef>(expression);
  if (column == nullptr) return std::nullopt;
  return RelationColumn{column->binding.table_index, column->binding.column_index};
}

std::vector<RelationColumn> columns_of(const duckdb::Expression& expression) {
  std::set<RelationColumn> columns;
  for_each_column(expression, [&](const ColumnRef& column) { columns.insert(*as_column(column)); });
  return {columns.begin(), columns.end()};
}

Expr replace_columns(const duckdb::Expression& expression,
                     const std::function<Expr(RelationColumn, const duckdb::LogicalType&)>& replacement) {
  Expr copy = expression.Copy();
  replace_nodes(copy, [&](const duckdb::Expression& node) {
    const auto column = as_column(node);
    return column ? replacement(*column, node.return_type) : nullptr;
  });
  return copy;
}

const duckdb::Vector& ChunkRows::at(size_t position) const {
  return chunk_.data[std::ranges::find(positions_, position) - positions_.begin()];
}

void PickedRows::read(RelationColumn column, duckdb::Vector& out) const {
  source_.read(column, out);
  out.Slice(duckdb::SelectionVector(rows_.data()), rows_.size());
}

RowExpression::RowExpression(duckdb::ClientContext& context, const duckdb::Expression& expression, std::string what)
    : what_(std::move(what)), columns_(columns_of(expression)), executor_(context) {
  duckdb::vector<duckdb::LogicalType> types(columns_.size());
  expression_ = replace_columns(expression, [&](RelationColumn column, const duckdb::LogicalType& type) -> Expr {
    const size_t slot = std::ranges::find(columns_, column) - columns_.begin();
    types[slot] = type;
    return duckdb::make_uniq<duckdb::BoundReferenceExpression>(type, slot);
  });
  executor_.AddExpression(*expression_);
  if (!types.empty()) input_.InitializeEmpty(types);
  output_.Initialize(duckdb::Allocator::DefaultAllocator(), {expression.return_type});
}

template <typename Action>
auto RowExpression::run(const RowSource& rows, const Action& action) {
  for (size_t slot = 0; slot < columns_.size(); ++slot) rows.read(columns_[slot], input_.data[slot]);
  input_.SetCardinality(rows.size());
  try {
    return action();
  } catch (const std::exception& exception) {
    const Error error = to_error(exception, ErrorCode::BadSource);
    if (error.code() != ErrorCode::BadSource) throw Error(error);
    throw Error(error.code(), std::format("{} fails on a row: {}", what_, error.what()),
                "Correct the data, or guard the expression with TRY_CAST, CASE or a cast to a wider type.");
  }
}

duckdb::Vector& RowExpression::evaluate(const RowSource& rows) {
  output_.Reset();
  run(rows, [&] { executor_.Execute(input_, output_); });
  return output_.data[0];
}

size_t RowExpression::select(const RowSource& rows, duckdb::SelectionVector& passed) {
  return run(rows, [&] { return executor_.SelectExpression(input_, passed); });
}

}  // namespace galena
