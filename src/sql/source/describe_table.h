#pragma once

#include <string>

#include "catalog/records.h"
#include "model/definitions.h"
#include "sql/database.h"
#include "sql/source/file_list.h"

namespace galena {

/// TableRecord::definition: it differs whenever the same files might be read differently.
std::string table_definition(const ProjectDef& project, const TableDef& table);

/// Works out the one schema of the files, and proves that every value converts to it exactly.
/// Throws Error(BadSource), or Error(BadModel) for a fault in the table's definition.
TableRecord describe_table(const Database& database, const ProjectDef& project, const TableDef& table,
                           const FileList& list);

}  // namespace galena
