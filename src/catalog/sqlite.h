#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

// All that the catalog knows of SQLite. Failures are Error(Io), Error(Corrupt) or Error(Conflict).

namespace galena {

class SqlConnection;

/// The rows of one run of a statement. It must go before the same statement runs again.
class SqlRows {
 public:
  SqlRows(const SqlRows&) = delete;
  SqlRows& operator=(const SqlRows&) = delete;
  ~SqlRows();

  /// Moves to the next row, if there is one.
  bool next();
  int64_t integer(int column) const;
  /// Valid until next().
  std::string_view text(int column) const;

 private:
  friend class SqlConnection;
  SqlRows(const SqlConnection& connection, sqlite3_stmt* statement) : connection_(connection), statement_(statement) {}

  const SqlConnection& connection_;
  sqlite3_stmt* statement_;
};

/// A connection with durable commits, for one thread at a time. Parameters are $1, $2 and so on, and first appear in
/// that order. Each statement is prepared once.
class SqlConnection {
 public:
  explicit SqlConnection(std::filesystem::path file);

  template <typename... Parameters>
  [[nodiscard]] SqlRows query(std::string_view sql, const Parameters&... parameters) {
    sqlite3_stmt* statement = prepare(sql);
    [[maybe_unused]] int position = 0;
    (bind(statement, ++position, parameters), ...);
    return {*this, statement};
  }

  template <typename... Parameters>
  void execute(std::string_view sql, const Parameters&... parameters) {
    query(sql, parameters...).next();
  }

 private:
  friend class SqlRows;
  friend class SqlTransaction;
  struct Release {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepare(std::string_view sql);
  void bind(sqlite3_stmt* statement, int position, int64_t value) const;
  void bind(sqlite3_stmt* statement, int position, std::string_view value) const;
  void check(int status) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Release> database_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Release>, std::less<>> statements_;
};

/// Sees one state of the database, and rolls back unless committed. Writers take turns.
class SqlTransaction {
 public:
  enum class Mode : uint8_t { Read, Write };

  SqlTransaction(SqlConnection& connection, Mode mode);
  SqlTransaction(const SqlTransaction&) = delete;
  SqlTransaction& operator=(const SqlTransaction&) = delete;
  ~SqlTransaction();

  void commit();

 private:
  SqlConnection& connection_;
};

}  // namespace galena
