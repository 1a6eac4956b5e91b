#include "sql/query/direct_tail.h"

#include <algorithm>
#include <limits>

#include "duckdb/execution/column_binding_resolver.hpp"
#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/operator/logical_limit.hpp"
#include "duckdb/planner/operator/logical_order.hpp"
#include "sql/expression.h"
#include "sql/query/frame_sort.h"

namespace galena {
namespace {

using duckdb::LogicalOperator;
using Op = duckdb::LogicalOperatorType;

constexpr size_t kAll = std::numeric_limits<size_t>::max();

bool is_constant(const duckdb::BoundLimitNode& node) {
  return node.Type() == duckdb::LimitNodeType::UNSET || node.Type() == duckdb::LimitNodeType::CONSTANT_VALUE;
}

size_t value_or(const duckdb::BoundLimitNode& node, size_t otherwise) {
  return node.Type() == duckdb::LimitNodeType::UNSET ? otherwise : node.GetConstantValue();
}

class TailRunner {
 public:
  TailRunner(duckdb::ClientContext& context, Frame frame) : context_(context), frame_(std::move(frame)) {}

  /// Only the first `wanted` rows of `op` will be used.
  Frame& run(const LogicalOperator& op, size_t wanted) {
    switch (op.type) {
      case Op::LOGICAL_PROJECTION:
        run(*op.children[0], wanted);
        project(op);
        break;
      case Op::LOGICAL_FILTER:
        run(*op.children[0], kAll);
        for (const Expr& condition : op.expressions) filter(*condition);
        break;
      case Op::LOGICAL_ORDER_BY:
        run(*op.children[0], kAll);
        sort(op.Cast<duckdb::LogicalOrder>(), wanted);
        break;
      case Op::LOGICAL_LIMIT:
        limit(op.Cast<duckdb::LogicalLimit>());
        break;
      default:
        break;
    }
    return frame_;
  }

 private:
  FrameColumn evaluate(const duckdb::Expression& expression) {
    if (const auto* column = as<duckdb::BoundReferenceExpression>(expression))
      return frame_.columns[column->index].share();
    FrameColumn result{.values =
                           duckdb::Vector(expression.return_type, std::max<size_t>(frame_.rows, STANDARD_VECTOR_SIZE))};
    duckdb::ExpressionExecutor executor(context_, expression);
    duckdb::DataChunk input;
    input.InitializeEmpty(frame_.types());
    for (size_t first = 0; first < frame_.rows; first += STANDARD_VECTOR_SIZE) {
      frame_.view(first, input);
      // The executor's own memory goes with it, so the values are copied out.
      duckdb::Vector values(expression.return_type);
      executor.ExecuteExpression(input, values);
      duckdb::VectorOperations::Copy(values, result.values, input.size(), 0, first);
    }
    return result;
  }

  void project(const LogicalOperator& projection) {
    std::vector<FrameColumn> columns;
    columns.reserve(projection.expressions.size());
    for (const Expr& expression : projection.expressions) columns.push_back(evaluate(*expression));
    frame_.columns = std::move(columns);
  }

  void filter(const duckdb::Expression& condition) {
    duckdb::Vector verdicts = evaluate(condition).values;
    duckdb::UnifiedVectorFormat format;
    verdicts.ToUnifiedFormat(frame_.rows, format);
    duckdb::SelectionVector kept(std::max<size_t>(frame_.rows, 1));
    size_t count = 0;
    for (size_t row = 0; row < frame_.rows; ++row) {
      const size_t at = format.sel->get_index(row);
      if (format.validity.RowIsValid(at) && duckdb::UnifiedVectorFormat::GetData<bool>(format)[at])
        kept.set_index(count++, row);
    }
    frame_.select(kept, count);
  }

  void sort(const duckdb::LogicalOrder& order, size_t wanted) {
    std::vector<SortColumn> columns;
    columns.reserve(order.orders.size());
    for (const duckdb::BoundOrderByNode& node : order.orders) {
      columns.push_back({.column = evaluate(*node.expression),
                         .descending = node.type == duckdb::OrderType::DESCENDING,
                         .nulls_first = node.null_order == duckdb::OrderByNullType::NULLS_FIRST});
    }
    wanted = std::min(wanted, frame_.rows);
    frame_.select(sorted_rows(columns, frame_.rows, wanted), wanted);
  }

  void limit(const duckdb::LogicalLimit& op) {
    const size_t offset = value_or(op.offset_val, 0);
    const size_t end = offset + value_or(op.limit_val, kAll - offset);  // DuckDB keeps both below 2^62
    run(*op.children[0], end);
    const size_t first = std::min(offset, frame_.rows);
    const size_t count = std::min(end, frame_.rows) - first;
    if (count != frame_.rows) frame_.select(duckdb::SelectionVector(first, std::max<size_t>(count, 1)), count);
  }

  duckdb::ClientContext& context_;
  Frame frame_;
};

}  // namespace

bool is_simple_tail(const LogicalOperator& plan) {
  switch (plan.type) {
    case Op::LOGICAL_CHUNK_GET:
      return true;
    case Op::LOGICAL_LIMIT: {
      const auto& limit = plan.Cast<duckdb::LogicalLimit>();
      return is_constant(limit.limit_val) && is_constant(limit.offset_val) && is_simple_tail(*plan.children[0]);
    }
    case Op::LOGICAL_PROJECTION:
    case Op::LOGICAL_FILTER:
    case Op::LOGICAL_ORDER_BY:
      return is_simple_tail(*plan.children[0]);
    default:
      return false;
  }
}

void prepare_simple_tail(LogicalOperator& plan) {
  duckdb::ColumnBindingResolver().VisitOperator(plan);
}

Frame run_simple_tail(duckdb::ClientContext& context, const LogicalOperator& plan, Frame scanned) {
  return std::move(TailRunner(context, std::move(scanned)).run(plan, kAll));
}

}  // namespace galena
