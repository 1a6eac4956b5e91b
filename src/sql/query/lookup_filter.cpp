#include "sql/query/lookup_filter.h"

#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/planner/expression/bound_reference_expression.hpp"

namespace galena {
namespace {

// Each key becomes a constant and a binary search.
constexpr size_t kMaxPassingKeys = 100'000;

}  // namespace

std::optional<std::vector<duckdb::Value>> passing_keys(duckdb::ClientContext& context,
                                                       const duckdb::Expression& condition,
                                                       const duckdb::Expression& key, const duckdb::LogicalGet& lookup,
                                                       const duckdb::ColumnDataCollection& snapshot) {
  Expr key_if_passing = make_when(condition.Copy(), key.Copy());
  replace_nodes(key_if_passing, [&](const duckdb::Expression& node) -> Expr {
    const auto* column = as<ColumnRef>(node);
    if (column == nullptr) return nullptr;
    const duckdb::idx_t position = lookup.GetColumnIds()[column->binding.column_index].GetPrimaryIndex();
    return duckdb::make_uniq<duckdb::BoundReferenceExpression>(node.return_type, position);
  });
  std::vector<duckdb::Value> keys;
  try {
    duckdb::ExpressionExecutor executor(context, *key_if_passing);
    for (duckdb::DataChunk& chunk : snapshot.Chunks()) {
      duckdb::Vector values(key.return_type);
      executor.ExecuteExpression(chunk, values);
      values.Flatten(chunk.size());
      for (size_t row = 0; row < chunk.size(); ++row) {
        if (!duckdb::FlatVector::IsNull(values, row)) keys.push_back(values.GetValue(row));
      }
      if (keys.size() > kMaxPassingKeys) return std::nullopt;
    }
  } catch (const duckdb::Exception&) {
    return std::nullopt;
  }
  return keys;
}

}  // namespace galena
