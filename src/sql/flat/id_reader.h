#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sql/flat/gather.h"
#include "sql/flat/interner.h"
#include "sql/flat/row_expression.h"
#include "sql/flat/vector_values.h"

namespace galena {

/// Remembers a function from small ids to ids, for one thread.
class IdMemo {
 public:
  /// The entry for an argument that has not come up.
  static constexpr Code kUnknown = kNoId - 1;

  /// Sets `results` for `arguments`, which are below `cardinality`. For those that are new it calls
  /// compute(rows, out), with one row for each, to have their results put in `out`.
  template <typename Compute>
  void apply(std::span<const Code> arguments, size_t cardinality, Code* results, const Compute& compute) {
    if (known_.size() < cardinality) known_.resize(cardinality, kUnknown);
    size_t count = 0;
    for (size_t row = 0; row < arguments.size(); ++row) {
      results[row] = known_[arguments[row]];
      if (results[row] != kUnknown) [[likely]]
        continue;
      known_[arguments[row]] = 0;
      new_rows_[count++] = row;
    }
    if (count == 0) return;
    compute(std::span(new_rows_.data(), count), results);
    for (size_t at = 0; at < count; ++at) known_[arguments[new_rows_[at]]] = results[at];
    gather(known_.data(), arguments, results);
  }

  std::span<const Code> known() const { return known_; }
  void clear() { known_.clear(); }

 private:
  std::vector<Code> known_;
  PerRow<Code> new_rows_;
};

/// Turns vectors of one type into the ids that an Interner has for their values. For one thread.
class IdReader {
 public:
  enum class Mode : uint8_t {
    Dimension,  // interns values by their stored bytes, and NULL as one more
    Intern,     // interns values by equality; NULL gives kNoId
    Find,       // as Intern, but values not seen give kNoId
  };

  /// The width of the Interner that such a reader needs.
  static uint32_t width_for(const duckdb::LogicalType& type, Mode mode);

  IdReader(Interner& interner, const duckdb::LogicalType& type, Mode mode);

  /// Returns whether no row got kNoId.
  bool read(duckdb::Vector& values, size_t count, Code* ids);

 private:
  bool read_each(duckdb::Vector& values, size_t count, Code* ids);
  bool look_up(const Keys& keys, Code* ids);

  Interner& interner_;
  Mode mode_;
  BytesReader bytes_;
  std::string dictionary_;  // the id of the last dictionary vector, whose entries memo_ maps
  IdMemo memo_;
  PerRow<int64_t> words_;
  PerRow<std::string_view> valid_bytes_;
  PerRow<Code> valid_rows_;
  PerRow<Code> valid_ids_;
};

/// The ids of an expression's values, for one thread.
class ExpressionIds {
 public:
  /// `what` is as for RowExpression.
  ExpressionIds(duckdb::ClientContext& context, const duckdb::Expression& expression, std::string what,
                Interner& interner, IdReader::Mode mode)
      : expression_(context, expression, std::move(what)), reader_(interner, expression.return_type, mode) {}

  /// As IdReader::read().
  bool read(const RowSource& rows, Code* ids) { return reader_.read(expression_.evaluate(rows), rows.size(), ids); }

 private:
  RowExpression expression_;
  IdReader reader_;
};

}  // namespace galena
