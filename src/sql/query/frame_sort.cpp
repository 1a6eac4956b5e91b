#include "sql/query/frame_sort.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "duckdb/function/create_sort_key.hpp"
#include "sql/value_codec.h"

namespace galena {
namespace {

__extension__ using Wide = unsigned __int128;

// A column as small numbers that sort as its rows should.
struct Digits {
  std::vector<uint64_t> values;
  int bits = 0;
};

std::vector<int64_t> ranks_by_sort_key(duckdb::Vector& values, size_t rows) {
  duckdb::Vector keys(duckdb::LogicalType::BLOB, rows);
  duckdb::CreateSortKeyHelpers::CreateSortKey(
      values, rows, {duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST}, keys);
  keys.Flatten(rows);
  const auto* key = duckdb::FlatVector::GetData<duckdb::string_t>(keys);
  std::vector<uint32_t> order(rows);
  std::ranges::iota(order, 0);
  std::ranges::sort(order, [&](uint32_t left, uint32_t right) { return key[left] < key[right]; });
  std::vector<int64_t> ranks(rows);
  for (size_t at = 1; at < rows; ++at) {
    ranks[order[at]] = ranks[order[at - 1]] + (key[order[at]] == key[order[at - 1]] ? 0 : 1);
  }
  return ranks;
}

// Sums are 128 bits wide but nearly always fit in 64.
bool narrow(const duckdb::UnifiedVectorFormat& format, std::vector<int64_t>& out) {
  const auto* wide = duckdb::UnifiedVectorFormat::GetData<duckdb::hugeint_t>(format);
  for (size_t row = 0; row < out.size(); ++row) {
    const size_t at = format.sel->get_index(row);
    if (!format.validity.RowIsValid(at)) continue;
    out[row] = static_cast<int64_t>(wide[at].lower);
    if (wide[at].upper != (out[row] < 0 ? -1 : 0)) return false;
  }
  return true;
}

std::vector<int64_t> ordinals_of(FrameColumn& column, const duckdb::UnifiedVectorFormat& format, size_t rows) {
  if (column.ranks) return {column.ranks->begin(), column.ranks->end()};
  const duckdb::LogicalType& type = column.values.GetType();
  std::vector<int64_t> ordinals(rows);
  if (has_ordinals(type)) {
    to_ordinals(column.values, rows, ordinals.data());
    if (type.IsFloating()) std::ranges::replace(ordinals, -1, 0);  // -0.0 ties with 0.0
    return ordinals;
  }
  if (type.InternalType() == duckdb::PhysicalType::INT128 && narrow(format, ordinals)) return ordinals;
  return ranks_by_sort_key(column.values, rows);
}

void append_digits(SortColumn& sort, size_t rows, std::vector<Digits>& out) {
  duckdb::UnifiedVectorFormat format;
  sort.column.values.ToUnifiedFormat(rows, format);
  std::vector<int64_t> ordinals = ordinals_of(sort.column, format, rows);
  if (!format.validity.AllValid()) {
    Digits nulls{.values = std::vector<uint64_t>(rows), .bits = 1};
    for (size_t row = 0; row < rows; ++row) {
      const bool valid = format.validity.RowIsValid(format.sel->get_index(row));
      nulls.values[row] = valid == sort.nulls_first ? 1 : 0;
      if (!valid) ordinals[row] = 0;
    }
    out.push_back(std::move(nulls));
  }
  const auto [least, most] = std::ranges::minmax(ordinals);
  const auto distance = [](int64_t from, int64_t to) {
    return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
  };
  Digits digits{.values = std::vector<uint64_t>(rows), .bits = std::bit_width(distance(least, most))};
  for (size_t row = 0; row < rows; ++row) {
    digits.values[row] = sort.descending ? distance(ordinals[row], most) : distance(least, ordinals[row]);
  }
  if (digits.bits != 0) out.push_back(std::move(digits));
}

template <typename T, typename Less>
void sort_first(std::vector<T>& items, size_t wanted, Less less) {
  if (std::ranges::is_sorted(items, less)) return;
  const auto last = items.begin() + static_cast<ptrdiff_t>(wanted);
  if (wanted < items.size()) std::ranges::nth_element(items, last, less);
  std::sort(items.begin(), last, less);
}

// Packs all of a row's digits and its number into one key.
template <typename Key>
void sort_packed(const std::vector<Digits>& columns, size_t rows, size_t wanted, duckdb::SelectionVector& out) {
  const int row_bits = std::bit_width(rows);
  std::vector<Key> keys(rows);
  for (const Digits& column : columns) {
    for (size_t row = 0; row < rows; ++row) keys[row] = (keys[row] << column.bits) | column.values[row];
  }
  for (size_t row = 0; row < rows; ++row) keys[row] = (keys[row] << row_bits) | row;
  sort_first(keys, wanted, std::less());
  for (size_t at = 0; at < wanted; ++at) out.set_index(at, static_cast<uint64_t>(keys[at]) & ((1ULL << row_bits) - 1));
}

}  // namespace

duckdb::SelectionVector sorted_rows(std::span<SortColumn> columns, size_t rows, size_t wanted) {
  duckdb::SelectionVector selection(std::max<size_t>(wanted, 1));
  if (wanted == 0) return selection;
  std::vector<Digits> digits;
  for (SortColumn& column : columns) append_digits(column, rows, digits);
  int bits = std::bit_width(rows);
  for (const Digits& column : digits) bits += column.bits;
  if (bits <= 64) {
    sort_packed<uint64_t>(digits, rows, wanted, selection);
  } else if (bits <= 128) {
    sort_packed<Wide>(digits, rows, wanted, selection);
  } else {
    std::vector<uint32_t> order(rows);
    std::ranges::iota(order, 0);
    sort_first(order, wanted, [&](uint32_t left, uint32_t right) {
      for (const Digits& column : digits) {
        if (column.values[left] != column.values[right]) return column.values[left] < column.values[right];
      }
      return false;
    });
    std::copy_n(order.begin(), wanted, selection.data());
  }
  return selection;
}

}  // namespace galena
