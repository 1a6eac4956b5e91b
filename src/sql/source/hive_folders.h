#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/records.h"
#include "sql/source/file_group.h"

namespace galena {

/// The columns that folders named "key=value" give a table. Folders above the project give none.
class HiveFolders {
 public:
  /// Types each key from all its values.
  HiveFolders(const TableContext& context, const std::vector<SourceFile>& files);

  /// The files, sorted into lists whose members have the same keys.
  std::vector<std::vector<std::string>> lists() const;

  /// Adds the columns to a group of files from one list. They replace columns of the same name in the files.
  void add_columns(FileGroup& group) const;

 private:
  std::map<std::string, std::string> keys_of(const std::string& file) const;

  std::string root_;
  std::map<std::vector<std::string>, std::vector<std::string>> files_by_keys_;
  std::map<std::string, duckdb::LogicalType> types_;
};

}  // namespace galena
