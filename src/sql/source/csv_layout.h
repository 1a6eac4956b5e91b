#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sql/source/file_group.h"

namespace galena {

/// Where the cells of a CSV file are.
struct CsvLayout {
  std::string delimiter;
  std::string quote;
  std::string escape;
  uint32_t skip = 0;
  bool header = true;
  std::vector<std::string> names;  // as written but trimmed; empty where there is none
  auto operator<=>(const CsvLayout&) const = default;

  /// The options of DuckDB's reader that say this, apart from the columns.
  std::vector<std::string> options(const TextOptions& given) const;
};

/// Finds what the table's options leave open. A file that holds nothing has no names. Throws Error(BadSource).
CsvLayout find_csv_layout(const TableContext& context, const std::string& file);

/// Options under which rows may be short, their missing cells being NULL and their empty ones ''.
std::vector<std::string> padding_options();

}  // namespace galena
