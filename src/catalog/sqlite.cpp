#include "catalog/sqlite.h"

#include <sqlite3.h>

#include <chrono>
#include <format>
#include <thread>
#include <utility>

#include "core/error.h"

namespace galena {
namespace {

constexpr std::chrono::milliseconds kBusyTimeout{30'000};

/// SQLite does not wait by itself while another process switches a new file to WAL.
int enter_wal_mode(sqlite3* database) {
  const auto deadline = std::chrono::steady_clock::now() + kBusyTimeout;
  while (true) {
    const int status = sqlite3_exec(database, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace

SqlRows::~SqlRows() {
  sqlite3_reset(statement_);
}

bool SqlRows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) connection_.check(status);
  return status == SQLITE_ROW;
}

int64_t SqlRows::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view SqlRows::text(int column) const {
  const auto* characters = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return {characters, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void SqlConnection::Release::operator()(sqlite3* database) const {
  sqlite3_close(database);
}

void SqlConnection::Release::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

SqlConnection::SqlConnection(std::filesystem::path file) : file_(std::move(file)) {
  sqlite3* database = nullptr;
  const int status = sqlite3_open_v2(file_.c_str(), &database,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  check(status);
  check(sqlite3_busy_timeout(database, kBusyTimeout.count()));
  check(enter_wal_mode(database));
  execute("PRAGMA synchronous = FULL");
}

sqlite3_stmt* SqlConnection::prepare(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v3(database_.get(), sql.data(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT,
                           &statement, nullptr));
  statements_[std::string(sql)].reset(statement);
  return statement;
}

void SqlConnection::bind(sqlite3_stmt* statement, int position, int64_t value) const {
  check(sqlite3_bind_int64(statement, position, value));
}

void SqlConnection::bind(sqlite3_stmt* statement, int position, std::string_view value) const {
  const char* characters = value.empty() ? "" : value.data();  // a null pointer would bind NULL
  check(sqlite3_bind_text64(statement, position, characters, value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void SqlConnection::check(int status) const {
  if (status == SQLITE_OK) return;
  const std::string cause = std::format("catalog {}: {}", file_.string(), sqlite3_errmsg(database_.get()));
  switch (status) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw Error(ErrorCode::Corrupt, cause, std::format("Remove {} and build again.", file_.parent_path().string()));
    case SQLITE_BUSY:
      throw Error(ErrorCode::Conflict, cause, "Try again when the other process has finished.");
    default:
      throw Error(ErrorCode::Io, cause, "Check the folder's permissions and free space.");
  }
}

SqlTransaction::SqlTransaction(SqlConnection& connection, Mode mode) : connection_(connection) {
  connection_.execute(mode == Mode::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

SqlTransaction::~SqlTransaction() {
  sqlite3* database = connection_.database_.get();
  if (sqlite3_get_autocommit(database) == 0) sqlite3_exec(database, "ROLLBACK", nullptr, nullptr, nullptr);
}

void SqlTransaction::commit() {
  connection_.execute("COMMIT");
}

}  // namespace galena
