#pragma once

#include <span>
#include <string_view>

#include "sql/database.h"

namespace duckdb {
class Value;
struct LogicalType;
}  // namespace duckdb

namespace galena {

/// Adds the aggregates that Galena has and DuckDB lacks, so that they also run on the source:
///   intersect_count(id, column, [values])  the number of ids seen with every one of the values
///   approx_top_sum(value, weight, n)       the n values of the greatest total weight, as a list of {value, total}
void register_extra_aggregates(const Database& database);

struct TopEntry {
  std::string_view value;  // as to_ordered_bytes() gives it
  double weight = 0;
};

/// The result of approx_top_sum, or without totals that of approx_top_k, as a list of `type`.
duckdb::Value top_list(std::span<const TopEntry> entries, const duckdb::LogicalType& type, bool with_totals);

}  // namespace galena
