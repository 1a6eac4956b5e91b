#include "cli/quick_statements.h"

#include <algorithm>
#include <atomic>

#include "cli/result_writer.h"
#include "cube/parallel.h"

namespace galena {
namespace {

// Results wait in memory for those before them. These bound how many do.
constexpr size_t kMaxAhead = 256;
constexpr size_t kMaxHeldBytes = size_t{16} << 20;
// Fewer do not repay another session.
constexpr size_t kMinAhead = 8;

}  // namespace

std::vector<std::string> QuickStatements::run(std::span<const Statement> statements, const Output& out) {
  if (sessions_.size() < 2 || statements.size() < kMinAhead) return {};
  std::vector<std::string> results(std::min(statements.size(), kMaxAhead));
  std::atomic<size_t> held_bytes = 0;
  std::atomic<bool> stopped = false;
  parallel_for(results.size(), static_cast<unsigned>(sessions_.size()), [&](size_t at, unsigned worker) {
    if (stopped || held_bytes > kMaxHeldBytes) return;
    try {
      if (!sessions_[worker]) sessions_[worker] = project_.connect();
      if (std::optional<QueryResult> result = sessions_[worker]->run_if_quick(statements[at].sql)) {
        Output held = out.held();
        write_result(held, *result);
        held_bytes += held.text.size();
        results[at] = std::move(held.text);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is reported when the statement runs by itself
    }
    if (results[at].empty()) stopped = true;
  });
  results.erase(std::ranges::find_if(results, &std::string::empty), results.end());
  return results;
}

}  // namespace galena
