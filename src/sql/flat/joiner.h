#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "sql/flat/id_reader.h"
#include "sql/flat/lookup.h"

namespace galena {

/// Rows of the flat table, as positions in a chunk of the fact table and in the lookups.
struct JoinedRows : RowSource {
  size_t size() const override { return count; }
  void read(RelationColumn column, duckdb::Vector& out) const override;

  const ChunkRows* fact = nullptr;
  std::deque<Lookup>* lookups = nullptr;
  size_t count = 0;
  std::vector<Code*> positions;  // for each relation joined so far; the fact table's is null while it is 0, 1, 2...
};

/// Takes chunks of the fact table through a model's joins and then its filter. For one thread.
class Joiner {
 public:
  /// The arguments must outlive it. `output` gets each batch of rows that is not empty.
  Joiner(duckdb::ClientContext& context, const BoundModel& model, std::deque<Lookup>& lookups,
         std::function<void(const JoinedRows&)> output);

  void add(const ChunkRows& fact);

  /// Clears the flags that the rows so far disprove.
  void report(std::span<JoinRecord> joins) const;

 private:
  /// A join or a conjunct of the filter, with room for the rows that leave it.
  struct Stage {
    std::deque<ExpressionIds> keys;
    std::optional<RowExpression> condition;
    JoinRecord seen{.all_matched = true, .none_multiplied = true};
    JoinedRows out;
    std::vector<PerRow<Code>> positions;
    PerRow<Code> ids;
    PerRow<Code> picked;   // rows of the input
    PerRow<Code> partner;  // their rows in the lookup
  };

  void run(size_t stage, const JoinedRows& rows);
  void filter(size_t stage, const JoinedRows& rows);
  bool probe(size_t join, const JoinedRows& rows);
  void join_unique(size_t join, const JoinedRows& rows, bool all_matched);
  void join_repeated(size_t join, const JoinedRows& rows);
  void pass_picked(size_t stage, const JoinedRows& rows, size_t count);

  const BoundModel& model_;
  std::deque<Lookup>& lookups_;
  std::function<void(const JoinedRows&)> output_;
  std::deque<Stage> stages_;
};

}  // namespace galena
