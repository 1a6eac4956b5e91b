#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace duckdb {
class Connection;
class DuckDB;
class ErrorData;
class MaterializedQueryResult;
}  // namespace duckdb

namespace galena {

struct DatabaseOptions {
  uint64_t memory_bytes = 0;
  unsigned threads = 1;
  std::filesystem::path spill_folder;
};

/// An in-memory DuckDB that never installs or loads an extension. Threads may share it.
class Database {
 public:
  explicit Database(const DatabaseOptions& options);
  ~Database();

  /// A connection serves one thread at a time.
  std::unique_ptr<duckdb::Connection> connect() const;
  duckdb::DuckDB& duckdb() const { return *duckdb_; }

 private:
  std::unique_ptr<duckdb::DuckDB> duckdb_;
};

/// Runs `sql` to its end. A failure is thrown as Error(code), in DuckDB's words.
std::unique_ptr<duckdb::MaterializedQueryResult> run_sql(duckdb::Connection& connection, const std::string& sql,
                                                         ErrorCode code);

/// An Error as it is, and one of DuckDB's exceptions as Error(code).
Error to_error(const std::exception& exception, ErrorCode code);
Error to_error(const duckdb::ErrorData& error, ErrorCode code);

std::string quote_name(std::string_view name);
std::string quote_text(std::string_view text);

}  // namespace galena
