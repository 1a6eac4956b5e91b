#include <algorithm>
#include <format>

#include "model/text.h"
#include "sql/database.h"
#include "sql/source/formats.h"
#include "sql/source/text_types.h"

namespace galena {
namespace {

using duckdb::LogicalType;
using Id = duckdb::LogicalTypeId;
using Scope = ReadingRules::Scope;

/// The top-level keys of each file, as they are spelled.
std::map<std::string, std::vector<std::string>> keys_by_file(const TableContext& context,
                                                             std::span<const std::string> files) {
  const FileGroup objects{
      .function = "read_json_objects", .files = {files.begin(), files.end()}, .options = {"format='auto'"}};
  // A file that has rows but no keys still gets an entry.
  const auto rows =
      context.run(std::format("SELECT DISTINCT {}, unnest(json_keys(json) || [NULL]) FROM {} ORDER BY ALL", kFileColumn,
                              objects.source_with_files()));
  std::map<std::string, std::vector<std::string>> keys;
  for (const auto& row : *rows) {
    std::vector<std::string>& own = keys[row.GetValue<std::string>(0)];
    if (!row.IsNull(1)) own.push_back(row.GetValue<std::string>(1));
  }
  return keys;
}

/// DuckDB's reader matches keys by case and names its columns regardless of it, so files that spell a key
/// differently are read apart.
std::vector<std::vector<std::string>> sort_by_spelling(const TableContext& context,
                                                       std::span<const std::string> files) {
  std::vector<std::vector<std::string>> sorted;
  std::vector<std::map<std::string, std::string>> spellings;
  for (const auto& [file, keys] : keys_by_file(context, files)) {
    std::map<std::string, std::string> own;
    for (const std::string& key : keys) {
      const auto [first, added] = own.emplace(lower_case(trimmed(key)), key);
      if (added && !first->first.empty()) continue;
      throw Error(ErrorCode::BadSource,
                  added ? std::format("{} has a blank key", file)
                        : std::format("{} has the keys '{}' and '{}', which name one column", file, first->second, key),
                  "Give each column one name in the file.");
    }
    const auto agrees = [&](const std::map<std::string, std::string>& known) {
      return std::ranges::all_of(
          own, [&](const auto& key) { return !known.contains(key.first) || known.at(key.first) == key.second; });
    };
    const size_t position = std::ranges::find_if(spellings, agrees) - spellings.begin();
    sorted.resize(std::max(sorted.size(), position + 1));
    spellings.resize(sorted.size());
    sorted[position].push_back(file);
    spellings[position].merge(own);
  }
  return sorted;
}

std::unique_ptr<duckdb::MaterializedQueryResult> infer_columns(const TableContext& context, FileGroup group) {
  group.options.emplace_back("sample_size=-1, maximum_sample_files=-1");
  auto found = context.run(std::format("FROM {} LIMIT 0", group.source()));
  if (found->names == duckdb::vector<std::string>{"json"}) {
    // Records with many or rare keys were taken for one map.
    group.options.emplace_back("records=true, map_inference_threshold=-1, field_appearance_threshold=0");
    found = context.run(std::format("FROM {} LIMIT 0", group.source()));
  }
  return found;
}

/// Under a given schema the reader takes every nested date for ISO, and so 01-02-24 for a day in the year 1.
void check_nested_dates(const TableContext& context, FileGroup group, const GroupColumn& column) {
  const std::string type = column.type.ToString();
  if (!column.type.IsNested() || !(type.contains("DATE") || type.contains("TIMESTAMP"))) return;
  group.options.push_back(std::format("records=true, columns={{{}: 'VARCHAR'}}", column.value));
  const std::string date = std::format(R"(nullif(regexp_extract({}, '"(\d\d?-\d\d?-\d+)[ "]', 1), ''))", column.value);
  const auto found =
      context.run(std::format("SELECT {} FROM {}", offender_sql(date, "false"), group.source_with_files()));
  if (const std::optional<Offender> offender = to_offender(found->GetValue(0, 0))) {
    throw Error(ErrorCode::BadSource,
                std::format("{}: the date '{}' nested in column '{}' is not year-month-day", offender->file,
                            offender->value, column.name),
                "Declare the column JSON under the table's 'columns', and convert the date in SQL.");
  }
}

FileGroup read_group(const TableContext& context, const std::vector<std::string>& files) {
  FileGroup group{.function = "read_json", .files = files, .options = {"format='auto'"}};
  const auto inferred = infer_columns(context, group);
  std::vector<std::string> columns;
  std::vector<TextColumn> texts;
  for (size_t position = 0; position < inferred->names.size(); ++position) {
    const std::string key = quote_name(inferred->names[position]);
    const LogicalType& type = inferred->types[position];
    GroupColumn column{.name = std::string(trimmed(inferred->names[position])), .type = type, .value = key};
    // The reader rounds numbers and guesses the order of day and month, so there it hands over the text.
    const bool may_round = type.id() == Id::DOUBLE || type.IsTemporal();
    const std::optional<LogicalType> declared = context.declared_type(column.name);
    if (declared && declared->IsJSONType()) {
      column.type = *declared;
    } else if (type == LogicalType::VARCHAR || may_round || (declared && !type.IsNested())) {
      column.text = key;
      texts.push_back(
          {position,
           {.scope = may_round ? Scope::Required : Scope::SpelledDates, .type = may_round ? type : LogicalType()}});
    }
    if (column.text.empty()) check_nested_dates(context, group, column);
    columns.push_back(std::format("{}: {}", key, quote_text(column.text.empty() ? column.type.ToString() : "VARCHAR")));
    group.columns.push_back(std::move(column));
  }
  group.options.push_back(std::format("records=true, columns={{{}}}", join_text(columns, ", ")));
  settle_text_types(context, group, std::move(texts));
  return group;
}

}  // namespace

std::vector<FileGroup> group_json_files(const TableContext& context, std::span<const std::string> files) {
  std::vector<FileGroup> groups;
  for (const auto& members : sort_by_spelling(context, files)) groups.push_back(read_group(context, members));
  return groups;
}

}  // namespace galena
