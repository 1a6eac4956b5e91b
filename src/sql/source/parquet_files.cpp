#include <format>

#include "sql/database.h"
#include "sql/source/formats.h"

namespace galena {

std::vector<FileGroup> group_parquet_files(const TableContext& context, std::span<const std::string> files) {
  std::vector<FileGroup> groups;
  std::map<std::string, size_t> by_schema;
  for (const std::string& file : files) {
    FileGroup group{.function = "read_parquet"};
    std::string schema;
    try {
      // A relation is bound but not planned, so this reads the footer alone.
      const auto relation = context.connection.TableFunction("read_parquet", {duckdb::Value(file_pattern(file))},
                                                             {{"hive_partitioning", duckdb::Value::BOOLEAN(false)}});
      for (const duckdb::ColumnDefinition& column : relation->Columns()) {
        group.columns.push_back({.name = column.Name(), .type = column.Type(), .value = quote_name(column.Name())});
        schema += std::format("{} {},", quote_name(column.Name()), column.Type().ToString());
      }
    } catch (const std::exception& error) {
      throw reader_error(to_error(error, ErrorCode::BadSource));
    }
    const auto [position, added] = by_schema.emplace(std::move(schema), groups.size());
    if (added) groups.push_back(std::move(group));
    groups[position->second].files.push_back(file);
  }
  return groups;
}

}  // namespace galena
