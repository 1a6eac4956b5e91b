#include "sql/query/plan_rewriter.h"

#include <algorithm>
#include <format>

#include "duckdb/common/types/date.hpp"
#include "duckdb/optimizer/column_binding_replacer.hpp"
#include "duckdb/optimizer/cte_inlining.hpp"
#include "duckdb/optimizer/optimizer.hpp"
#include "duckdb/planner/operator/logical_cteref.hpp"
#include "duckdb/planner/operator/logical_distinct.hpp"
#include "duckdb/planner/operator/logical_join.hpp"
#include "duckdb/planner/operator/logical_materialized_cte.hpp"
#include "duckdb/planner/operator/logical_projection.hpp"
#include "duckdb/planner/operator/logical_set_operation.hpp"

namespace galena {
namespace {

using duckdb::LogicalOperator;
using Op = duckdb::LogicalOperatorType;

// Whether `op` gives the same rows however often those of its child at `position` are repeated.
bool reads_as_set(const LogicalOperator& op, size_t position) {
  switch (op.type) {
    case Op::LOGICAL_DISTINCT:
      return op.Cast<duckdb::LogicalDistinct>().distinct_type == duckdb::DistinctType::DISTINCT;
    case Op::LOGICAL_UNION:
    case Op::LOGICAL_EXCEPT:
    case Op::LOGICAL_INTERSECT:
      return !op.Cast<duckdb::LogicalSetOperation>().setop_all;
    case Op::LOGICAL_COMPARISON_JOIN:
    case Op::LOGICAL_ANY_JOIN:
    case Op::LOGICAL_DELIM_JOIN: {
      const duckdb::JoinType type = op.Cast<duckdb::LogicalJoin>().join_type;
      return position == 1 &&
             (type == duckdb::JoinType::SEMI || type == duckdb::JoinType::ANTI || type == duckdb::JoinType::MARK);
    }
    default:
      return false;
  }
}

// Whether a DISTINCT over rows that are already distinct has nothing left to do.
bool compares_whole_rows(LogicalOperator& op) {
  if (op.type != Op::LOGICAL_DISTINCT) return false;
  const auto& targets = op.Cast<duckdb::LogicalDistinct>().distinct_targets;
  return targets.size() == op.children[0]->expressions.size() &&
         std::ranges::all_of(targets, [](const Expr& target) { return as<ColumnRef>(*target) != nullptr; });
}

std::string describe(const SegmentRecord& segment, bool partitioned) {
  if (!segment.days) return partitioned ? "no day" : "all rows";
  const auto day = [](int64_t days) {
    return duckdb::Date::ToString(duckdb::date_t(static_cast<int32_t>(std::min<int64_t>(days, INT32_MAX))));
  };
  return std::format("{} to {}", day(segment.days->first), day(segment.days->end));
}

void explain_choice(const BlockRoute& route, const CuboidScan& scan, BlockExplanation& out) {
  const BuildRecord& build = route.build->record();
  const IndexRecord& index = *route.choice->index;
  out.index = route.build->name_of(index);
  for (const uint32_t dimension : index.dimensions) out.columns.push_back(build.dimensions[dimension].name);
  out.index_rows = index.rows;
  out.index_segments = index.parts;
  for (const auto& [part, stats] : scan.plan()) {
    out.segments.push_back({.segment = describe(build.segments[part.segment], route.match->model->segment != nullptr),
                            .ranges = stats.ranges,
                            .blocks = stats.blocks,
                            .rows = stats.rows});
  }
}

class PlanRewriter {
 public:
  PlanRewriter(duckdb::Binder& binder, Plan& root, const StandIns& tables, const PublishedBuilds& builds,
               SnapshotCache& snapshots, std::vector<BlockExplanation>* explanations)
      : binder_(binder),
        root_(root),
        tables_(tables),
        builds_(builds),
        snapshots_(snapshots),
        explanations_(explanations) {}

  std::vector<IndexRead> rewrite() {
    visit(root_, false);
    return std::move(reads_);
  }

 private:
  // Returns whether it replaced `plan` itself.
  bool visit(Plan& plan, bool as_set) {
    const bool groups =
        plan->type == Op::LOGICAL_AGGREGATE_AND_GROUP_BY || (as_set && plan->type == Op::LOGICAL_PROJECTION);
    if (groups && reaches_source(*plan->children[0], tables_) && replace(plan)) {
      // Below the new projection is the scan, or the second grouping, which is not to be routed again.
      for (Plan& child : plan->children[0]->children) visit(child, false);
      return true;
    }
    for (size_t at = 0; at < plan->children.size(); ++at) {
      const bool child_as_set = reads_as_set(*plan, at);
      const bool was_projection = plan->children[at]->type == Op::LOGICAL_PROJECTION;
      if (visit(plan->children[at], child_as_set) && was_projection && compares_whole_rows(*plan)) {
        plan = Plan(std::move(plan->children[0]));
        break;
      }
    }
    return false;
  }

  bool replace(Plan& plan) {
    BlockExplanation* explanation = explanations_ != nullptr ? &explanations_->emplace_back() : nullptr;
    const std::expected<Block, std::string> block = flatten(binder_.context, *plan, tables_);
    if (!block) {
      if (explanation != nullptr)
        *explanation = {.block = "an aggregate", .rejections = {{"every model", block.error()}}};
      return false;
    }
    if (explanation != nullptr) explanation->block = block->describe();
    const std::unique_ptr<BlockRoute> route = route_block(binder_.context, *block, tables_, builds_,
                                                          explanation != nullptr ? &explanation->rejections : nullptr);
    if (!route) return false;

    const duckdb::vector<duckdb::ColumnBinding> old_columns = plan->GetColumnBindings();
    const bool was_aggregate = block->origin != nullptr;
    const duckdb::idx_t table = was_aggregate ? binder_.GenerateTableIndex() : old_columns.front().table_index;
    BlockPlan replacement = plan_block(binder_, *block, *route, snapshots_);
    if (explanation != nullptr) explain_choice(*route, *replacement.scan, *explanation);
    reads_.push_back({.name = route->build->name_of(*route->choice->index),
                      .build = route->build,
                      .scan = std::move(replacement.scan),
                      .scan_table = replacement.scan_table,
                      .snapshots = std::move(replacement.snapshots)});
    if (replacement.columns.empty()) replacement.columns.push_back(make_constant(duckdb::Value::BOOLEAN(true)));
    plan = duckdb::make_uniq<duckdb::LogicalProjection>(table, std::move(replacement.columns));
    plan->AddChild(std::move(replacement.input));
    if (was_aggregate) {
      duckdb::ColumnBindingReplacer replacer;
      for (size_t at = 0; at < old_columns.size(); ++at) {
        replacer.replacement_bindings.emplace_back(old_columns[at], duckdb::ColumnBinding(table, at));
      }
      replacer.stop_operator = plan.get();
      replacer.VisitOperator(*root_);
    }
    return true;
  }

  duckdb::Binder& binder_;
  Plan& root_;
  const StandIns& tables_;
  const PublishedBuilds& builds_;
  SnapshotCache& snapshots_;
  std::vector<BlockExplanation>* explanations_;
  std::vector<IndexRead> reads_;
};

// Whether evaluating `plan` twice is sure to give the same rows, and an aggregate above could see through it.
bool is_plain_select(Plan& plan) {
  bool plain = true;
  for_each_operator(plan, [&](Plan& op) {
    plain = plain && (scans_stand_in(*op) || op->type == Op::LOGICAL_PROJECTION || op->type == Op::LOGICAL_FILTER ||
                      op->type == Op::LOGICAL_CROSS_PRODUCT || op->type == Op::LOGICAL_COMPARISON_JOIN);
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(
        *op, [&](Expr* expression) { plain = plain && !is_volatile(**expression); });
  });
  return plain;
}

}  // namespace

std::vector<IndexRead> rewrite_plan(duckdb::Binder& binder, Plan& plan, const StandIns& tables,
                                    const PublishedBuilds& builds, SnapshotCache& snapshots,
                                    std::vector<BlockExplanation>* explanations) {
  return PlanRewriter(binder, plan, tables, builds, snapshots, explanations).rewrite();
}

bool inline_ctes(duckdb::Binder& binder, Plan& plan) {
  std::vector<duckdb::LogicalMaterializedCTE*> ctes;
  std::map<duckdb::idx_t, size_t> uses;
  for_each_operator(plan, [&](Plan& op) {
    if (op->type == Op::LOGICAL_MATERIALIZED_CTE) ctes.push_back(&op->Cast<duckdb::LogicalMaterializedCTE>());
    if (op->type == Op::LOGICAL_CTE_REF) ++uses[op->Cast<duckdb::LogicalCTERef>().cte_index];
  });
  if (ctes.empty()) return false;
  for (duckdb::LogicalMaterializedCTE* cte : ctes) {
    // What is left must stay as it is: DuckDB cannot copy a subplan once it reads a cuboid.
    const bool shared = uses[cte->table_index] > 1;
    const bool write_out = !shared || is_plain_select(cte->children[0]);
    cte->materialize =
        write_out ? duckdb::CTEMaterialize::CTE_MATERIALIZE_NEVER : duckdb::CTEMaterialize::CTE_MATERIALIZE_ALWAYS;
  }
  duckdb::Optimizer optimizer(binder, binder.context);
  plan = duckdb::CTEInlining(optimizer).Optimize(std::move(plan));
  return true;
}

}  // namespace galena
