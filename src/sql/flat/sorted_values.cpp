#include "sql/flat/sorted_values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "sql/value_codec.h"

namespace galena {
namespace {

/// Calls visit(vector, first, count) for the values, a chunk at a time.
template <typename Visit>
void for_each_vector(const ValuesView& values, const duckdb::LogicalType& type, const Visit& visit) {
  for (size_t first = 0; first < values.size; first += STANDARD_VECTOR_SIZE) {
    const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, values.size - first);
    duckdb::Vector vector(type, count);
    if (values.width != 0) std::memcpy(vector.GetData(), values[first].data(), count * values.width);
    for (size_t row = 0; values.width == 0 && row < count; ++row) {
      const std::string_view text = values[first + row];
      duckdb::FlatVector::GetData<duckdb::string_t>(vector)[row] = {text.data(), static_cast<uint32_t>(text.size())};
    }
    visit(vector, first, count);
  }
}

/// The first bytes, as a number of the same order.
int64_t prefix_of(std::string_view bytes) {
  uint64_t prefix = 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof(prefix)), reinterpret_cast<char*>(&prefix));
  return static_cast<int64_t>(std::byteswap(prefix) ^ (uint64_t{1} << 63));
}

}  // namespace

std::vector<Code> codes_in_sql_order(const Interner& interner, const duckdb::LogicalType& type) {
  const ValuesView stored = interner.values();
  // Values compare by their rank, then by their ordered bytes, then by their stored bytes.
  std::vector<std::pair<int64_t, Code>> order;
  order.reserve(stored.size);
  ValuesView ordered = stored;
  Values sort_keys;
  if (has_ordinals(type)) {
    for_each_vector(stored, type, [&](duckdb::Vector& vector, size_t first, size_t count) {
      std::array<int64_t, STANDARD_VECTOR_SIZE> ranks{};
      to_ordinals(vector, count, ranks.data());
      for (size_t row = 0; row < count; ++row) order.emplace_back(ranks[row], first + row);
    });
  } else {
    if (type.id() != duckdb::LogicalTypeId::VARCHAR || !equal_by_bytes(type)) {
      for_each_vector(stored, type, [&](duckdb::Vector& vector, size_t, size_t count) {
        to_ordered_bytes(vector, count, sort_keys);
      });
      ordered = sort_keys.view();
    }
    for (size_t id = 0; id < stored.size; ++id) order.emplace_back(prefix_of(ordered[id]), id);
  }
  if (const auto null_id = interner.null_id()) order.erase(order.begin() + *null_id);
  std::ranges::sort(order, [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first < right.first;
    return std::pair(ordered[left.second], stored[left.second]) <
           std::pair(ordered[right.second], stored[right.second]);
  });

  std::vector<Code> codes(stored.size, static_cast<Code>(order.size()));
  for (Code code = 0; code < order.size(); ++code) codes[order[code].second] = code;
  return codes;
}

}  // namespace galena
