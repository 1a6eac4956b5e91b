#include "sql/source/hive_folders.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "duckdb/common/hive_partitioning.hpp"
#include "model/text.h"
#include "sql/database.h"

namespace galena {
namespace {

using duckdb::HivePartitioning;
using duckdb::LogicalType;

/// The first of DuckDB's candidates that prints the value as the folder spells it, which keeps leading zeros.
LogicalType type_of(const std::string& spelling) {
  const std::string text = HivePartitioning::Unescape(spelling);
  if (text.empty() || same_name(spelling, "NULL") || spelling == "__HIVE_DEFAULT_PARTITION__")
    return LogicalType::SQLNULL;
  for (const LogicalType type : {LogicalType::DATE, LogicalType::TIMESTAMP, LogicalType::BIGINT}) {
    duckdb::Value value(text);
    if (value.DefaultTryCastAs(type, true) && value.ToString() == text) return type;
  }
  return LogicalType::VARCHAR;
}

}  // namespace

HiveFolders::HiveFolders(const TableContext& context, const std::vector<SourceFile>& files)
    : root_(context.project.root.string() + "/") {
  for (const SourceFile& file : files) {
    const auto keys = keys_of(file.path);
    files_by_keys_[keys | std::views::keys | std::ranges::to<std::vector>()].push_back(file.path);
    for (const auto& [key, spelling] : keys) {
      const LogicalType type = type_of(spelling);
      LogicalType& common = types_.emplace(key, type).first->second;
      if (common == LogicalType::SQLNULL) common = type;
      if (type != LogicalType::SQLNULL && type != common) common = LogicalType::VARCHAR;
    }
  }
  for (auto& [key, type] : types_) {
    if (type == LogicalType::SQLNULL || context.declared_type(key) == LogicalType(LogicalType::VARCHAR))
      type = LogicalType::VARCHAR;
  }
}

std::map<std::string, std::string> HiveFolders::keys_of(const std::string& file) const {
  return HivePartitioning::Parse(file.starts_with(root_) ? file.substr(root_.size()) : file);
}

std::vector<std::vector<std::string>> HiveFolders::lists() const {
  return files_by_keys_ | std::views::values | std::ranges::to<std::vector>();
}

void HiveFolders::add_columns(FileGroup& group) const {
  const std::string& file = group.files.front();
  const auto keys = keys_of(file);
  if (keys.empty()) return;
  std::vector<std::string> types;
  for (const std::string& key : keys | std::views::keys) {
    const auto found =
        std::ranges::find(group.columns, lower_case(key), [](const GroupColumn& c) { return lower_case(c.name); });
    GroupColumn& column = found != group.columns.end() ? *found : group.columns.emplace_back(key);
    column = {.name = column.name, .type = types_.at(key), .value = quote_name(key)};
    types.push_back(std::format("{}: {}", quote_name(key), quote_text(column.type.ToString())));
  }
  // DuckDB's readers look at the whole path.
  for (const auto& [key, spelling] : HivePartitioning::Parse(file.starts_with(root_) ? root_ : "")) {
    if (std::ranges::none_of(group.columns, [&](const GroupColumn& column) { return same_name(column.name, key); }))
      continue;
    throw Error(
        ErrorCode::BadSource,
        std::format("the project is inside a folder '{}={}', which would hide the column '{}'", key, spelling, key),
        "Move the project, or rename that folder.");
  }
  group.hive_types = std::format("{{{}}}", join_text(types, ", "));
}

}  // namespace galena
