#pragma once

#include <filesystem>
#include <string>

#include "sql/database.h"

namespace galena {

/// Runs the statements in `setup`, then writes the rows of `select` to `file`, which appears whole or not at all.
/// Throws Error(Io).
void write_parquet(const Database& database, const std::string& setup, const std::string& select,
                   const std::filesystem::path& file);

}  // namespace galena
