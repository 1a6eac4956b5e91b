#include "sql/join_filters.h"

#include "duckdb/optimizer/optimizer_extension.hpp"
#include "duckdb/planner/operator/logical_comparison_join.hpp"

namespace galena {
namespace {

using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;

// Whether the rows of `op` stream from one scan, which then cannot start until the join above is built.
bool streams_from_scan(const LogicalOperator& op) {
  switch (op.type) {
    case LogicalOperatorType::LOGICAL_GET:
      return true;
    case LogicalOperatorType::LOGICAL_PROJECTION:
    case LogicalOperatorType::LOGICAL_FILTER:
    case LogicalOperatorType::LOGICAL_COMPARISON_JOIN:
      return streams_from_scan(*op.children[0]);
    default:
      return false;
  }
}

void confine(LogicalOperator& op) {
  if (op.type == LogicalOperatorType::LOGICAL_COMPARISON_JOIN || op.type == LogicalOperatorType::LOGICAL_DELIM_JOIN) {
    auto& join = op.Cast<duckdb::LogicalComparisonJoin>();
    if (join.filter_pushdown && !streams_from_scan(*join.children[0])) join.filter_pushdown->probe_info.clear();
  }
  for (const auto& child : op.children) confine(*child);
}

}  // namespace

void confine_join_filters(duckdb::DBConfig& config) {
  duckdb::OptimizerExtension extension;
  extension.optimize_function = [](duckdb::OptimizerExtensionInput&, duckdb::unique_ptr<LogicalOperator>& plan) {
    confine(*plan);
  };
  duckdb::OptimizerExtension::Register(config, std::move(extension));
}

}  // namespace galena
