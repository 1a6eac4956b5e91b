#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/result.h"

namespace galena {

struct QueryOptions {
  bool use_indexes = true;
};

/// One user's connection, with its settings. It serves one thread at a time, and must not outlive its project.
class Session {
 public:
  virtual ~Session() = default;

  /// Runs one statement. Throws Error, after which the session is still usable.
  virtual QueryResult run(const std::string& sql, const QueryOptions& options) = 0;
  /// As run(), if every session would give the statement the same result at little cost: one index answers it,
  /// nothing but a simple tail follows, and no session has changed its settings. Otherwise it does nothing.
  virtual std::optional<QueryResult> run_if_quick(const std::string& sql) = 0;
  /// Routes one SELECT without running it.
  virtual Explanation explain(const std::string& sql) = 0;
};

}  // namespace galena
