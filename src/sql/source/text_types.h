#pragma once

#include <vector>

#include "sql/source/readings.h"

namespace galena {

struct TextColumn {
  size_t position = 0;  // in FileGroup::columns, where its `text` is set
  ReadingRules rules;   // a type that the table declares overrides these
};

/// Gives each column the type and value of its first reading that fits every row of the group. That takes one pass
/// over the files, and another each time a late value rules a reading out.
/// Returns false if a column stayed text because it spells dates or numbers in more than one way.
/// Throws Error(BadSource) if none fits, or if two fit that disagree.
bool settle_text_types(const TableContext& context, FileGroup& group, std::vector<TextColumn> columns);

/// The error for a value that `type` cannot hold exactly.
Error lossy_value_error(const std::string& column, const Offender& offender, const duckdb::LogicalType& type);

}  // namespace galena
