#include "sql/query/statement_guard.h"

#include <algorithm>
#include <array>
#include <format>

#include "duckdb.hpp"
#include "duckdb/planner/operator/logical_reset.hpp"
#include "duckdb/planner/operator/logical_set.hpp"
#include "duckdb/planner/planner_extension.hpp"

namespace galena {
namespace {

using Op = duckdb::LogicalOperatorType;

constexpr const char* kStateName = "galena";

// None of these changes what an expression means, except the time zone, which keys record.
constexpr std::array kSettings = {"timezone",      "default_null_order", "default_order", "null_order",
                                  "schema",        "search_path",        "threads",       "memory_limit",
                                  "explain_output"};

void check_setting(const std::string& name, duckdb::SetScope scope) {
  const std::string lower = duckdb::StringUtil::Lower(name);
  if (scope == duckdb::SetScope::VARIABLE) return;
  if (!std::ranges::contains(kSettings, lower) || (lower == "timezone" && scope == duckdb::SetScope::GLOBAL)) {
    throw Error(ErrorCode::BadQuery,
                std::format("the setting {} cannot be changed, as indexes were built without it", name),
                "A session can set TimeZone, default_null_order, default_order, schema, search_path, threads, "
                "memory_limit, explain_output and variables.");
  }
}

Error read_only() {
  return {ErrorCode::BadQuery, "Galena runs queries, and this statement would change the project or the connection",
          "Declare tables and views in galena.yaml. SELECT, COPY TO, SET and temporary tables, views and macros work."};
}

void check_operator(const duckdb::LogicalOperator& op) {
  switch (op.type) {
    case Op::LOGICAL_SET:
      return check_setting(op.Cast<duckdb::LogicalSet>().name, op.Cast<duckdb::LogicalSet>().scope);
    case Op::LOGICAL_RESET:
      return check_setting(op.Cast<duckdb::LogicalReset>().name, op.Cast<duckdb::LogicalReset>().scope);
    case Op::LOGICAL_ATTACH:
    case Op::LOGICAL_DETACH:
    case Op::LOGICAL_COPY_DATABASE:
    case Op::LOGICAL_CREATE_SECRET:
    case Op::LOGICAL_EXPORT:
    case Op::LOGICAL_LOAD:
    case Op::LOGICAL_PRAGMA:
    case Op::LOGICAL_TRANSACTION:
    case Op::LOGICAL_UPDATE_EXTENSIONS:
    case Op::LOGICAL_VACUUM:
      throw read_only();
    default:
      break;
  }
}

void post_bind(duckdb::PlannerExtensionInput& input, duckdb::BoundStatement& statement) {
  if (!statement.plan) return;
  if (const auto guard = input.context.registered_state->Get<StatementGuard>(kStateName)) {
    return guard->after_binding(input.binder, statement.plan);
  }
  for_each_operator(statement.plan, [](Plan& op) {
    if (scans_stand_in(*op)) throw duckdb::BinderException("a nested connection cannot read the project's tables");
  });
}

}  // namespace

void guard_stand_ins(const Database& database) {
  duckdb::PlannerExtension::Register(duckdb::DBConfig::GetConfig(*database.duckdb().instance),
                                     {.post_bind_function = post_bind});
}

StatementGuard& StatementGuard::attach(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<StatementGuard>(kStateName);
}

void StatementGuard::after_binding(duckdb::Binder& binder, Plan& plan) {
  if (!tables_) return;
  try {
    for (const auto& [database, change] : binder.GetStatementProperties().modified_databases) {
      if (database != TEMP_CATALOG) throw read_only();
    }
    for_each_operator(plan, [](Plan& op) { check_operator(*op); });
    tables_->pin_all(plan);
    reads_ = read_from_sources(binder, plan, *tables_, nullptr);
  } catch (const Error& error) {
    refusal_ = error;
    throw;
  }
}

duckdb::unique_ptr<duckdb::QueryResult> StatementGuard::run(duckdb::Connection& connection,
                                                            duckdb::unique_ptr<duckdb::SQLStatement> statement,
                                                            Schema& schema) {
  // A prepared plan would keep reading the files that it first saw.
  if (statement->type == duckdb::StatementType::PREPARE_STATEMENT) throw read_only();
  if (statement->type != duckdb::StatementType::SET_STATEMENT) schema.refresh();
  tables_.emplace(schema);
  reads_ = {};
  auto result = connection.Query(std::move(statement));
  const bool unchanged = std::ranges::all_of(reads_.tables, [&](size_t table) { return tables_->unchanged(table); });
  tables_.reset();
  if (refusal_) throw *std::exchange(refusal_, std::nullopt);
  if (result->HasError()) result->ThrowError();
  if (!unchanged)
    throw Error(ErrorCode::SourceChanged, "a source file changed while it was read", "Run the statement again.");
  return result;
}

}  // namespace galena
