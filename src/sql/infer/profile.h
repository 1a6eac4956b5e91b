#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/records.h"
#include "sql/database.h"

namespace galena {

enum class ValueKind : uint8_t { Integer, Fraction, Label, Date, Timestamp, Other };

struct ColumnProfile {
  std::string name;
  std::string type;
  ValueKind kind = ValueKind::Other;
  uint64_t values = 0;    // that are not NULL
  uint64_t distinct = 0;  // exact for a few thousand, then an estimate
  /// From the first day to the last, if every value is one: a date, a timestamp, or digits such as 20240131.
  std::optional<int64_t> days;
};

struct TableProfile {
  std::string name;
  std::string select;
  uint64_t rows = 0;
  std::vector<ColumnProfile> columns;
};

/// Reads the table twice. Throws Error(BadSource).
TableProfile profile_table(const Database& database, const TableRecord& table);

/// The row of counts that `sql` gives; NULL is none. Throws Error(BadSource).
std::vector<std::optional<int64_t>> query_counts(const Database& database, const std::string& sql);

/// The name as SQL, in quotes only if it needs them.
std::string sql_name(const std::string& name);

}  // namespace galena
