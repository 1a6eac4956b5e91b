#pragma once

namespace duckdb {
struct DBConfig;
}

namespace galena {

/// DuckDB 1.5.1 pushes a join's Bloom filter through an aggregate, sort or limit into a scan that may run before the
/// filter is filled, and so loses rows at random. This keeps each join's filters within its own pipeline.
void confine_join_filters(duckdb::DBConfig& config);

}  // namespace galena
