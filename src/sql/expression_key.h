#pragma once

#include <functional>
#include <string>

#include "sql/expression.h"

namespace galena {

/// Writes the canonical text of bound expressions. Under one naming of the columns, equal keys mean equal values on
/// every row, and `a + b` has the key of `b + a`. A part that depends on the time zone has the zone in its key, so
/// it matches nothing that was bound in another.
///
/// Keys are stored in the catalog: changing their form makes every index stale.
class KeyWriter {
 public:
  using ColumnNamer = std::function<void(const ColumnRef&, std::string& out)>;

  /// `origin` goes into the key of any part whose meaning DuckDB does not show, such as a lambda. It must be the
  /// text that was bound, or empty if such keys are never compared with one another.
  KeyWriter(duckdb::ClientContext& context, ColumnNamer name_column, std::string origin = {});

  std::string key(const duckdb::Expression& expression);

  /// The time zone on which any key so far depends, or empty.
  const std::string& time_zone() const { return time_zone_; }

 private:
  void write(const duckdb::Expression& expression, std::string& out);
  void write_operands(const duckdb::Expression& expression, bool in_any_order, std::string& out);
  void write_time_zone(const duckdb::Expression& expression, std::string& out);

  duckdb::ClientContext& context_;
  ColumnNamer name_column_;
  std::string origin_;
  std::string time_zone_;
};

}  // namespace galena
