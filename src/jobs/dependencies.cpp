#include "jobs/dependencies.h"

#include <algorithm>

#include "sql/flat/interner.h"

namespace galena {
namespace {

bool decides_in_lookup(const FlatColumn& from, const FlatColumn& to) {
  if (!from.of_lookup || !to.of_lookup || from.stream != to.stream) return false;
  std::vector<Code> seen(from.cardinality, kNoId);
  for (size_t id = 0; id < from.codes.size(); ++id) {
    const Code before = std::exchange(seen[from.codes[id]], to.codes[id]);
    if (before != kNoId && before != to.codes[id]) return false;
  }
  return true;
}

}  // namespace

Dependencies::Dependencies(std::span<const FlatColumn> columns) : columns_(columns) {
  for (size_t from = 0; from < columns.size(); ++from) {
    for (size_t to = 0; to < columns.size(); ++to) {
      decides_.push_back(from == to || columns[to].base == from || decides_in_lookup(columns[from], columns[to]));
    }
  }
}

Columns Dependencies::closure(const Columns& columns) const {
  Columns decided;
  for (uint32_t to = 0; to < columns_.size(); ++to) {
    if (std::ranges::any_of(columns, [&](uint32_t from) { return decides(from, to); })) decided.push_back(to);
  }
  return decided;
}

uint32_t Dependencies::determinant(uint32_t column, const Columns& among) const {
  uint32_t finest = column;
  for (const uint32_t other : among) {
    if (decides(other, finest) && !decides(finest, other)) finest = other;
  }
  return *std::ranges::find_if(among, [&](uint32_t other) { return decides(other, finest); });
}

Columns Dependencies::determinants(const Columns& columns) const {
  Columns found;
  for (const uint32_t column : columns) {
    const uint32_t finest = determinant(column, columns);
    if (!std::ranges::contains(found, finest)) found.push_back(finest);
  }
  return found;
}

double Dependencies::most_groups(const Columns& columns) const {
  double groups = 1;
  for (const uint32_t column : determinants(columns)) groups *= columns_[column].cardinality;
  return groups;
}

std::span<const Code> Dependencies::codes(uint32_t from, uint32_t to) const {
  if (from == to) return {};
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = codes_.try_emplace({from, to}, columns_[from].cardinality);
  if (is_new) {
    const std::vector<Code>& to_codes = columns_[to].of_lookup ? columns_[to].codes : columns_[to].base_to_own;
    for (size_t id = 0; id < to_codes.size(); ++id) entry->second[columns_[from].codes[id]] = to_codes[id];
  }
  return entry->second;
}

}  // namespace galena
