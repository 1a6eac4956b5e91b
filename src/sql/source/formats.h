#pragma once

#include <span>
#include <string>
#include <vector>

#include "sql/source/file_group.h"

// Each function sorts files of one format into groups and finds each group's columns, with the types that its files
// call for. Files with no columns are in no group. All throw Error(BadSource).

namespace galena {

std::vector<FileGroup> group_parquet_files(const TableContext& context, std::span<const std::string> files);
std::vector<FileGroup> group_csv_files(const TableContext& context, std::span<const std::string> files);
std::vector<FileGroup> group_json_files(const TableContext& context, std::span<const std::string> files);

}  // namespace galena
