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
  const auto rows = context.run(std::format("SELECT DISTINCT {}, unnest(json_keys(json)) FROM {} ORDER BY ALL",
                                            kFileColumn, objects.source_with_files()));
  std::map<std::string, std::vector<std::string>> keys;
  for (const auto& row : *rows) keys[row.GetValue<std::string>(0)].push_back(row.GetValue<std::string>(1));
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

FileGroup read_group(const TableContext& context, const std::vector<std::string>& files) {
  FileGroup group{.function = "read_json", .files = files, .options = {"format='auto'"}};
  const auto inferred = infer_columns(context, group);
  std::vector<std::string> columns;
  std::vector<TextColumn> texts;
  std::vector<std::string> nested;
  for (size_t position = 0; position < inferred->names.size(); ++position) {
    const std::string key = quote_name(inferred->names[position]);
    const LogicalType& type = inferred->types[position];
    GroupColumn column{.name = std::string(trimmed(inferred->names[position])), .type = type, .value = key};
    // The reader rounds numbers and guesses the order of day and month, so there it hands over the text.
    const bool may_round = type.id() == Id::DOUBLE || type.IsTemporal();
    if (type == LogicalType::VARCHAR || may_round || (context.declared_type(column.name) && !type.IsNested())) {
      column.text = key;
      texts.push_back(
          {position,
           {.scope = may_round ? Scope::Required : Scope::SpelledDates, .type = may_round ? type : LogicalType()}});
    }
    if (type.IsNested()) nested.push_back(std::format("count({})", key));
    columns.push_back(std::format("{}: {}", key, quote_text(column.text.empty() ? type.ToString() : "VARCHAR")));
    group.columns.push_back(std::move(column));
  }
  group.options.push_back(std::format("records=true, columns={{{}}}", join_text(columns, ", ")));
  // Dates within nested values are read as ISO alone. Any other spelling fails here rather than in a query.
  if (!nested.empty()) context.run(std::format("SELECT {} FROM {}", join_text(nested, ", "), group.source()));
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
