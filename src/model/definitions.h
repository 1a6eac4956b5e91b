#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

// What galena.yaml says, as plain values. SQL is held as text; the sql layer binds it.
// Every `line` counts from 1 in galena.yaml.

namespace galena {

struct SqlText {
  std::string sql;
  int line = 0;
};

struct NamedSql {
  std::string name;
  std::string sql;
  int line = 0;
};

enum class FileFormat : uint8_t { Parquet, Csv, JsonLines };
std::string_view to_string(FileFormat format);

/// The format that a file's name stands for, seen through ".gz" and ".zst".
std::optional<FileFormat> format_of_file(std::string_view name);

/// How to read a text file. Whatever is not set is worked out from the file.
struct TextOptions {
  std::optional<std::string> delimiter;
  std::optional<std::string> quote;
  std::optional<std::string> escape;
  std::optional<std::string> comment;
  std::optional<std::string> decimal;    // the decimal mark
  std::optional<std::string> thousands;  // the mark between groups of digits
  std::optional<std::string> encoding;
  std::optional<std::string> date_format;  // strptime patterns; JSON Lines takes these two alone
  std::optional<std::string> timestamp_format;
  std::optional<bool> header;
  std::optional<uint32_t> skip;    // lines above the header
  std::vector<std::string> nulls;  // spellings of NULL, besides an empty field
};

struct TableDef {
  std::string schema;  // "main" unless the name has a prefix
  std::string name;
  std::string path;                  // a file, folder or glob, as written
  std::optional<FileFormat> format;  // none where the names of the files are to tell
  std::vector<NamedSql> columns;     // declared types, by column name
  TextOptions text;
  int line = 0;

  /// The name as the user writes it: with its schema unless that is "main".
  std::string full_name() const { return schema == "main" ? name : schema + "." + name; }
};

struct ViewDef {
  std::string schema;
  std::string name;
  SqlText query;
};

enum class JoinType : uint8_t { Inner, Left };

struct JoinDef {
  size_t table = 0;  // in ProjectDef::tables
  std::string alias;
  JoinType type = JoinType::Inner;
  SqlText on;
};

enum class Period : uint8_t { Day, Week, Month, Quarter, Year };
std::string_view to_string(Period period);

struct PartitionDef {
  SqlText column;
  Period by = Period::Month;
  std::string format;  // a strptime pattern, for text and integer columns
};

struct CuboidDef {
  std::vector<uint32_t> dimensions;  // in ModelDef::dimensions, in sort order
  bool required = true;              // listed by itself, or the base cuboid: a budget never drops it
  int line = 0;
};

struct ModelDef {
  std::string name;
  size_t fact = 0;  // in ProjectDef::tables; its alias is the table's bare name
  std::vector<JoinDef> joins;
  std::optional<SqlText> filter;
  std::vector<NamedSql> computed;
  std::optional<PartitionDef> partition;
  std::vector<SqlText> dimensions;  // each a column or a computed column, perhaps with its table's alias
  std::vector<NamedSql> measures;
  std::vector<CuboidDef> cuboids;  // with groups expanded and no repeats
  std::optional<uint64_t> budget_bytes;
  int line = 0;
};

struct ProjectDef {
  std::string name;
  std::filesystem::path root;   // absolute; holds galena.yaml
  std::filesystem::path state;  // absolute; .galena unless configured
  std::string time_zone;        // empty for the machine's
  int time_zone_line = 0;
  std::vector<TableDef> tables;
  std::vector<ViewDef> views;
  std::vector<ModelDef> models;
};

/// Reads and checks `folder`/galena.yaml. Throws Error(BadModel) with the line and a suggestion.
ProjectDef load_project(const std::filesystem::path& folder);

/// Error(BadModel) whose cause starts with "galena.yaml:LINE: ".
Error model_error(int line, std::string_view cause, std::string remedy);

}  // namespace galena
