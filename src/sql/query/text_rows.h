#pragma once

#include <memory>
#include <vector>

#include "duckdb/main/query_result.hpp"
#include "sql/query/frame.h"
#include "sql/result.h"

namespace galena {

std::vector<ResultColumn> describe_columns(const duckdb::vector<std::string>& names,
                                           const duckdb::vector<duckdb::LogicalType>& types);

// Both write values as text under the settings that `context` has now. It must outlive what they return.

std::unique_ptr<RowReader> read_as_text(duckdb::ClientContext& context, Frame frame);

/// The result of a statement that DuckDB has run.
QueryResult to_result(duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::QueryResult> rows,
                      const duckdb::vector<std::string>& names);

}  // namespace galena
