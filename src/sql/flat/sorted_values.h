#pragma once

#include <vector>

#include "duckdb/common/types.hpp"
#include "sql/flat/interner.h"

namespace galena {

/// The final code for each id of a dimension's Interner: SQL's ascending order, ties by stored bytes, NULL last.
std::vector<Code> codes_in_sql_order(const Interner& interner, const duckdb::LogicalType& type);

}  // namespace galena
