#include <algorithm>
#include <format>
#include <set>

#include "duckdb/common/file_system.hpp"
#include "model/text.h"
#include "sql/database.h"
#include "sql/source/csv_layout.h"
#include "sql/source/formats.h"
#include "sql/source/text_types.h"

namespace galena {
namespace {

using duckdb::LogicalType;

/// With its line end. Empty if the file is, and none if the line is too long to be worth comparing.
std::optional<std::string> first_line(const TableContext& context, const std::string& file) try {
  auto& files = duckdb::FileSystem::GetFileSystem(*context.connection.context);
  const auto handle =
      files.OpenFile(file, duckdb::FileFlags::FILE_FLAGS_READ | duckdb::FileCompressionType::AUTO_DETECT);
  std::string text(size_t{16} << 10, '\0');
  text.resize(handle->Read(text.data(), text.size()));
  const size_t end = text.find('\n');
  if (end == std::string::npos && !text.empty()) return std::nullopt;
  return text.substr(0, end + 1);
} catch (const std::exception& error) {
  throw Error(ErrorCode::BadSource, std::format("{}: {}", file, to_error(error, ErrorCode::BadSource).what()));
}

/// Sniffing costs far more than reading a small file, so files that start with the same header share one layout.
std::map<CsvLayout, std::vector<std::string>> sort_by_layout(const TableContext& context,
                                                             std::span<const std::string> files) {
  std::map<std::string, CsvLayout> by_header;
  std::map<CsvLayout, std::vector<std::string>> sorted;
  for (const std::string& file : files) {
    const std::optional<std::string> line = first_line(context, file);
    if (line == "") continue;
    const CsvLayout layout = line && by_header.contains(*line) ? by_header[*line] : find_csv_layout(context, file);
    if (line && layout.header && layout.skip == 0 && layout.names.size() > 1) by_header.emplace(*line, layout);
    if (!layout.names.empty()) sorted[layout].push_back(file);
  }
  return sorted;
}

/// Reads files with mixed line ends, lines of spaces or a delimiter too many at a row's end. The reader then no longer
/// checks the number of cells in a row, so that is done here, with spare columns.
FileGroup lenient_reader(const TableContext& context, const CsvLayout& layout, const std::vector<std::string>& files,
                         bool strict_quotes) {
  const size_t width = layout.names.size();
  constexpr size_t kSpare = 8;
  FileGroup group = layout.padded_reader(context.table.text, files, width + kSpare, strict_quotes);
  std::vector<std::string> cells;
  cells.reserve(width + kSpare);
  for (size_t position = 0; position < width + kSpare; ++position) cells.push_back(csv_cell(position));
  const std::string whole =
      std::format("(({} IS NOT NULL AND concat({}) = '') OR trim(concat({}), ' \t') = '')", csv_cell(width - 1),
                  join_text(std::span(cells).subspan(width), ", "), join_text(cells, ", "));
  const std::string row = std::format("concat_ws({}, {})", quote_text(layout.delimiter), join_text(cells, ", "));
  const auto found = context.run(std::format("SELECT {} FROM {}", offender_sql(row, whole), group.source_with_files()));
  if (const std::optional<Offender> offender = to_offender(found->GetValue(0, 0))) {
    throw Error(ErrorCode::BadSource,
                std::format("{}: this row does not have the {} fields of the first: {}", offender->file, width,
                            offender->value),
                "Mend the row, or set the table's delimiter, quote, comment or skip.");
  }
  return group;
}

/// Tries the strict reader first, which is the fastest, and sets each column's text.
FileGroup working_reader(const TableContext& context, const CsvLayout& layout, const std::vector<std::string>& files) {
  FileGroup group = layout.reader(context.table.text, files, layout.names.size());
  bool padded = false;
  try {
    context.run("SELECT count(*) FROM " + group.source());
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.contains("unterminated quote") && message.contains('\\' + layout.quote) && !context.table.text.escape &&
        layout.escape != "\\") {
      CsvLayout escaped = layout;
      escaped.escape = "\\";
      return working_reader(context, escaped, files);
    }
    const bool line_ends = message.contains("state machine reached an invalid state");
    if (!line_ends && !message.contains("Expected Number of Columns")) throw;
    group = lenient_reader(context, layout, files, !line_ends);
    padded = true;
  }
  std::vector<std::string> nulls;
  nulls.reserve(context.table.text.nulls.size() + 1);
  for (const std::string& spelling : context.table.text.nulls) nulls.push_back(quote_text(spelling));
  if (padded || layout.spaced) nulls.emplace_back("''");
  for (size_t position = 0; position < layout.names.size(); ++position) {
    std::string text = layout.spaced ? std::format("ltrim({}, ' ')", csv_cell(position)) : csv_cell(position);
    if (!nulls.empty()) text = std::format("(CASE WHEN {0} NOT IN ({1}) THEN {0} END)", text, join_text(nulls, ", "));
    group.columns.push_back({.name = layout.names[position], .text = text});
  }
  return group;
}

/// Spreadsheets save their empty rows as bare delimiters, and often end in a row of totals, which would double sums.
void handle_rows_that_are_no_data(const TableContext& context, FileGroup& group) {
  const size_t width = group.columns.size();
  if (width == 1) return;
  std::vector<std::string> others;
  for (size_t position = 1; position < width; ++position) others.push_back(csv_cell(position));
  const std::string is_row = std::format("CASE WHEN {0} > '!' THEN true ELSE trim(concat({0}, {1}), ' \t') <> '' END",
                                         csv_cell(0), join_text(others, ", "));
  const std::string is_total =
      std::format("({} AND (coalesce({}, '') = ''))", matches_sql(csv_cell(0), "(?i)(grand )?totals?:?"),
                  join_text(others, ", '') = '' OR coalesce("));
  const auto found = context.run(
      std::format("SELECT count(CASE WHEN NOT {} THEN 1 END), count(CASE WHEN {} THEN 1 END), {} FROM {}", is_row,
                  is_total, offender_sql(csv_cell(0), "NOT " + is_total), group.source_with_files()));
  if (found->GetValue(0, 0).GetValue<uint64_t>() > 0) group.filter = is_row;
  const std::optional<Offender> total = to_offender(found->GetValue(2, 0));
  const std::string& name = group.columns.front().name;
  if (total && found->GetValue(1, 0).GetValue<uint64_t>() <= group.files.size() && !context.declared_type(name)) {
    throw Error(ErrorCode::BadSource,
                std::format("{}: the row that starts with '{}' looks like a row of totals", total->file, total->value),
                std::format("Remove it. If it is data, declare '{}' as VARCHAR under the table's 'columns'.", name));
  }
}

/// As DuckDB does: "column3" for a missing name, and "x_1" for a second "x".
void complete_names(std::vector<GroupColumn>& columns) {
  const size_t digits = std::to_string(columns.size() - 1).size();
  std::set<std::string> taken;
  for (size_t position = 0; position < columns.size(); ++position) {
    std::string& name = columns[position].name;
    if (name.empty()) name = std::format("column{:0{}}", position, digits);
    const std::string stem = name;
    for (int repeat = 1; !taken.insert(lower_case(name)).second; ++repeat) name = std::format("{}_{}", stem, repeat);
  }
}

/// Files with one layout may still spell their values differently, and are then halved until they agree.
void add_groups(const TableContext& context, const CsvLayout& layout, const std::vector<std::string>& files,
                std::vector<FileGroup>& groups) {
  FileGroup group = working_reader(context, layout, files);
  complete_names(group.columns);
  handle_rows_that_are_no_data(context, group);
  std::vector<TextColumn> columns;
  columns.reserve(group.columns.size());
  for (size_t position = 0; position < group.columns.size(); ++position) {
    columns.push_back({position, {.comma_separated = layout.delimiter.starts_with(',')}});
  }
  if (!settle_text_types(context, group, std::move(columns)) && files.size() > 1) {
    const auto middle = files.begin() + (std::ssize(files) / 2);
    add_groups(context, layout, {files.begin(), middle}, groups);
    add_groups(context, layout, {middle, files.end()}, groups);
    return;
  }
  // A delimiter at the end of every line makes no column.
  while (layout.header && group.columns.size() > 1 && layout.names[group.columns.size() - 1].empty() &&
         group.columns.back().type == LogicalType::SQLNULL) {
    group.columns.pop_back();
  }
  groups.push_back(std::move(group));
}

}  // namespace

std::vector<FileGroup> group_csv_files(const TableContext& context, std::span<const std::string> files) {
  std::vector<FileGroup> groups;
  for (const auto& [layout, members] : sort_by_layout(context, files)) add_groups(context, layout, members, groups);
  return groups;
}

}  // namespace galena
