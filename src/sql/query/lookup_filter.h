#pragma once

#include <optional>
#include <vector>

#include "duckdb/common/types/column/column_data_collection.hpp"
#include "duckdb/planner/operator/logical_get.hpp"
#include "sql/expression.h"

namespace galena {

/// The `key` of each row of a lookup that passes `condition`, so that a scan can drop the other keys before they are
/// grouped and joined. Both read only `lookup`, whose rows are `snapshot`. Nothing if the condition fails on a row,
/// or passes too many to be worth it.
std::optional<std::vector<duckdb::Value>> passing_keys(duckdb::ClientContext& context,
                                                       const duckdb::Expression& condition,
                                                       const duckdb::Expression& key, const duckdb::LogicalGet& lookup,
                                                       const duckdb::ColumnDataCollection& snapshot);

}  // namespace galena
