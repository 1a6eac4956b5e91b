#include "sql/source/write_parquet.h"

#include <format>

#include "duckdb.hpp"

namespace galena {

void write_parquet(const Database& database, const std::string& setup, const std::string& select,
                   const std::filesystem::path& file) {
  const std::filesystem::path staged = std::filesystem::absolute(file).replace_filename("." + file.filename().string());
  const auto connection = database.connect();
  run_sql(*connection, setup, ErrorCode::Io);
  run_sql(*connection, std::format("COPY ({}) TO {} (FORMAT parquet)", select, quote_text(staged.string())),
          ErrorCode::Io);
  std::filesystem::rename(staged, file);
}

}  // namespace galena
