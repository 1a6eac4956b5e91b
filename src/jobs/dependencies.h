#pragma once

#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "jobs/cuboids.h"
#include "sql/flat/flat_table.h"

namespace galena {

/// Which columns of a flat table decide which others, as a city does its nation. Each dependency is proved before the
/// scan: on all the rows of a lookup, or because one column is an expression of the other. Threads may share it.
class Dependencies {
 public:
  /// `columns` must outlive it.
  explicit Dependencies(std::span<const FlatColumn> columns);

  std::span<const FlatColumn> columns() const { return columns_; }
  /// Every column decides itself.
  bool decides(uint32_t from, uint32_t to) const { return decides_[(from * columns_.size()) + to]; }
  /// All that one of `columns` decides, ascending.
  Columns closure(const Columns& columns) const;
  /// The one of `among` that stands for `column`: it decides `column`, and no other is finer.
  /// Requires that `column` is one of them.
  uint32_t determinant(uint32_t column, const Columns& among) const;
  /// The fewest of `columns` that decide them all, in the order in which they are first needed.
  Columns determinants(const Columns& columns) const;
  /// A bound on the distinct rows of `columns`. Requires their cardinalities.
  double most_groups(const Columns& columns) const;

  /// The code of `to` for each code of `from`; empty if they are one column. Requires that `from` decides `to`, and
  /// that the dictionaries are sorted.
  std::span<const Code> codes(uint32_t from, uint32_t to) const;

 private:
  std::span<const FlatColumn> columns_;
  std::vector<bool> decides_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<uint32_t, uint32_t>, std::vector<Code>> codes_;
};

}  // namespace galena
