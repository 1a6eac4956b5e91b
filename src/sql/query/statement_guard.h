#pragma once

#include <optional>

#include "duckdb/main/client_context_state.hpp"
#include "duckdb/main/connection.hpp"
#include "sql/query/table_scans.h"

namespace galena {

/// Makes every connection to `database` fail on a scan of a stand-in, which would wrongly find no rows, unless the
/// connection has a StatementGuard.
void guard_stand_ins(const Database& database);

/// Watches the statements that DuckDB plans on one connection. It refuses those that would change the project or
/// the meaning of SQL, and points the others at the source files.
class StatementGuard final : public duckdb::ClientContextState {
 public:
  static StatementGuard& attach(duckdb::ClientContext& context);

  /// Runs a statement other than a SELECT. Throws Error and DuckDB's exceptions.
  duckdb::unique_ptr<duckdb::QueryResult> run(duckdb::Connection& connection,
                                              duckdb::unique_ptr<duckdb::SQLStatement> statement, Schema& schema);

  /// For guard_stand_ins().
  void after_binding(duckdb::Binder& binder, Plan& plan);

 private:
  std::optional<StandIns> tables_;  // only within run(): a SELECT sees to its own tables
  SourceReads reads_;
  std::optional<Error> refusal_;  // DuckDB would pass on its text alone
};

}  // namespace galena
