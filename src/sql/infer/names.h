#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sql/infer/profile.h"

// What the names of tables and columns hint at.

namespace galena {

/// In lower case, cut at punctuation and at capitals: "orderDate ID" gives order, date, id.
std::vector<std::string> words_of(std::string_view name);

/// A column's name without any short prefix that all of its table's columns have, such as "lo_".
struct ColumnName {
  ColumnName(const TableProfile& table, size_t column);

  std::vector<std::string> words;
  std::string stem;     // the words run together, without an ending such as "id" or "key"
  bool is_key = false;  // whether there was such an ending
};

/// What one row of the table would be called: "category" for "dim_categories".
std::string row_noun(std::string_view table);

/// The words of `name` with underscores between them, numbered if need be so that it is new in `taken`.
std::string fresh_name(std::string_view name, std::set<std::string>& taken);

}  // namespace galena
