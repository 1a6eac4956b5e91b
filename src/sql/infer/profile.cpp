#include "sql/infer/profile.h"

#include <algorithm>
#include <format>

#include "duckdb.hpp"
#include "duckdb/parser/keyword_helper.hpp"

namespace galena {
namespace {

constexpr uint64_t kMostCounted = 10'000;

ValueKind kind_of(const duckdb::LogicalType& type) {
  using Id = duckdb::LogicalTypeId;
  if (type.IsJSONType() || type.id() == Id::UHUGEINT) return ValueKind::Other;
  if (type.IsIntegral()) return ValueKind::Integer;
  if (type.IsNumeric()) return ValueKind::Fraction;
  switch (type.id()) {
    case Id::BOOLEAN:
    case Id::VARCHAR:
    case Id::UUID:
      return ValueKind::Label;
    case Id::DATE:
      return ValueKind::Date;
    case Id::TIMESTAMP:
    case Id::TIMESTAMP_SEC:
    case Id::TIMESTAMP_MS:
    case Id::TIMESTAMP_NS:
    case Id::TIMESTAMP_TZ:
      return ValueKind::Timestamp;
    default:
      return ValueKind::Other;
  }
}

std::string span_sql(const std::string& day) {
  return std::format("date_diff('day', min({0}), max({0}))", day);
}

/// Whether every value is a day written as eight digits.
std::optional<int64_t> span_of_digit_days(const Database& database, const TableProfile& table,
                                          const std::string& name) {
  const std::string day = std::format("try_strptime(CAST({} AS VARCHAR), '%Y%m%d')", name);
  return query_counts(database, std::format("SELECT CASE WHEN count({0}) = count({1}) THEN {2} END FROM "
                                            "(SELECT DISTINCT {1} FROM ({3}))",
                                            day, name, span_sql(day), table.select))[0];
}

/// The estimates are rough, and small sets are cheap to count.
void count_small_sets(const Database& database, TableProfile& table) {
  std::string counts = "count(*)";
  for (const ColumnProfile& column : table.columns) {
    const bool small = column.values > 0 && column.distinct <= kMostCounted;
    counts += small ? std::format(", count(DISTINCT {})", quote_name(column.name)) : ", NULL";
  }
  const auto exact = query_counts(database, std::format("SELECT {} FROM ({})", counts, table.select));
  for (size_t index = 0; index < table.columns.size(); ++index) {
    if (exact[index + 1]) table.columns[index].distinct = *exact[index + 1];
  }
}

}  // namespace

TableProfile profile_table(const Database& database, const TableRecord& table) {
  TableProfile profile{.name = table.name, .select = table.select};
  const auto empty = run_sql(*database.connect(), std::format("FROM ({}) LIMIT 0", table.select), ErrorCode::BadSource);
  std::string measures = "count(*)";
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const ValueKind kind = kind_of(empty->types[index]);
    profile.columns.push_back({.name = table.columns[index].name, .type = table.columns[index].type, .kind = kind});
    const std::string name = quote_name(table.columns[index].name);
    std::string days = "NULL";
    if (kind == ValueKind::Date || kind == ValueKind::Timestamp) days = span_sql(name);
    if (kind == ValueKind::Integer || kind == ValueKind::Label) {
      days = std::format(R"(CAST(regexp_full_match(concat(min({0}), max({0})), '((19|20)\d{{6}}){{2}}') AS INTEGER))",
                         name);
    }
    measures += kind == ValueKind::Other ? ", 0, 0, NULL"
                                         : std::format(", count({0}), approx_count_distinct({0}), {1}", name, days);
  }
  const auto counts = query_counts(database, std::format("SELECT {} FROM ({})", measures, table.select));
  auto count = counts.begin();
  profile.rows = **count++;
  for (ColumnProfile& column : profile.columns) {
    column.values = **count++;
    column.distinct = std::min<uint64_t>(**count++, column.values);
    column.days = *count++;
    if (column.kind == ValueKind::Integer || column.kind == ValueKind::Label) {
      column.days = column.days == 1 ? span_of_digit_days(database, profile, quote_name(column.name)) : std::nullopt;
    }
  }
  count_small_sets(database, profile);
  return profile;
}

std::vector<std::optional<int64_t>> query_counts(const Database& database, const std::string& sql) {
  const auto row = run_sql(*database.connect(), sql, ErrorCode::BadSource);
  std::vector<std::optional<int64_t>> counts;
  for (size_t column = 0; column < row->ColumnCount(); ++column) {
    const duckdb::Value value = row->GetValue(column, 0);
    counts.push_back(value.IsNull() ? std::nullopt : std::optional(value.GetValue<int64_t>()));
  }
  return counts;
}

std::string sql_name(const std::string& name) {
  if (duckdb::KeywordHelper::KeywordCategoryType(name) == duckdb::KeywordCategory::KEYWORD_UNRESERVED) return name;
  return duckdb::KeywordHelper::WriteOptionallyQuoted(name);
}

}  // namespace galena
