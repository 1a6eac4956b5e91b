#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/values.h"
#include "duckdb/common/types/vector.hpp"

// How values of DuckDB's scalar types are held in dictionaries and measures.

namespace galena {

/// A value's stored bytes are DuckDB's physical form of it, so values that compare equal but print differently
/// (0.0 and -0.0; 1 month and 30 days) stay apart. Returns their width, or 0 where it varies.
uint32_t stored_width(const duckdb::LogicalType& type);

/// Whether values of `type` are equal in SQL only if their stored bytes are.
bool equal_by_bytes(const duckdb::LogicalType& type);

/// Whether Min and Max hold `type`. MinBytes and MaxBytes hold every other.
bool has_ordinals(const duckdb::LogicalType& type);

/// Maps a vector onto integers of the same order, and back. Requires has_ordinals(). NULL rows give 0.
void to_ordinals(duckdb::Vector& values, size_t count, int64_t* out);
void from_ordinals(std::span<const int64_t> ordinals, duckdb::Vector& out);

/// Appends, for each row, bytes that memcmp orders as SQL orders the values. NULL rows give an empty string.
void to_ordered_bytes(duckdb::Vector& values, size_t count, Values& out);
void from_ordered_bytes(std::string_view bytes, duckdb::Vector& out, size_t row);

}  // namespace galena
