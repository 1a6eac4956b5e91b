#pragma once

#include <string>

#include "sql/source/file_group.h"

namespace galena {

/// A conversion as SQL. Neither expression depends on a session's settings.
struct Conversion {
  std::string value;
  std::string exact;  // true where an input that is not NULL converts with nothing lost; never throws
};

/// Converts the SQL `input` from one type to another. Throws Error(BadModel) if that needs a time zone and the
/// project names none.
Conversion exact_cast(const TableContext& context, const std::string& input, const duckdb::LogicalType& from,
                      const duckdb::LogicalType& to);

/// SQL that is true if all of `text` matches the regular expression.
std::string matches_sql(const std::string& text, std::string_view pattern);

/// SQL that is true if the timestamp in `text` ends in an offset from UTC.
std::string has_offset_sql(const std::string& text);

}  // namespace galena
