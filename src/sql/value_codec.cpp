#include "sql/value_codec.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/error.h"
#include "duckdb/common/types/interval.hpp"
#include "duckdb/function/create_sort_key.hpp"

namespace galena {
namespace {

using duckdb::LogicalTypeId;
using duckdb::PhysicalType;

constexpr uint64_t kSignBit = uint64_t{1} << 63;

duckdb::OrderModifiers ascending() {
  return {duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST};
}

// Its own inverse: flips the magnitude of negative numbers, so that the bits order as the values do.
int64_t flip_negative(int64_t bits) {
  return bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits;
}

template <typename T>
int64_t to_ordinal(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    // SQL has one NaN, above infinity.
    return flip_negative(std::bit_cast<int64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value));
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return static_cast<int64_t>(value ^ kSignBit);
  } else {
    return static_cast<int64_t>(value);
  }
}

template <typename T>
T from_ordinal(int64_t ordinal) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(flip_negative(ordinal)));
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return static_cast<uint64_t>(ordinal) ^ kSignBit;
  } else {
    return static_cast<T>(ordinal);
  }
}

// Calls `visit` with a value of the C++ type, if `type` has ordinals.
template <typename Visit>
bool with_ordinal_type(PhysicalType type, Visit visit) {
  const auto as = [&](auto value) {
    visit(value);
    return true;
  };
  switch (type) {
    case PhysicalType::BOOL:
    case PhysicalType::UINT8:
      return as(uint8_t{});
    case PhysicalType::INT8:
      return as(int8_t{});
    case PhysicalType::INT16:
      return as(int16_t{});
    case PhysicalType::UINT16:
      return as(uint16_t{});
    case PhysicalType::INT32:
      return as(int32_t{});
    case PhysicalType::UINT32:
      return as(uint32_t{});
    case PhysicalType::INT64:
      return as(int64_t{});
    case PhysicalType::UINT64:
      return as(uint64_t{});
    case PhysicalType::FLOAT:
      return as(float{});
    case PhysicalType::DOUBLE:
      return as(double{});
    default:
      return false;
  }
}

// The normalised parts, big-endian with the sign flipped, and then the interval as it was written.
void append_interval(const duckdb::interval_t& interval, Values& out) {
  int64_t months = 0;
  int64_t days = 0;
  int64_t micros = 0;
  interval.Normalize(months, days, micros);
  const auto ordered = [](int64_t part) { return std::byteswap(static_cast<uint64_t>(part) ^ kSignBit); };
  const struct {
    uint64_t months, days, micros;
    duckdb::interval_t written;
  } bytes{ordered(months), ordered(days), ordered(micros), interval};
  out.push_back({reinterpret_cast<const char*>(&bytes), sizeof(bytes)});
}

}  // namespace

uint32_t stored_width(const duckdb::LogicalType& type) {
  const PhysicalType physical = type.InternalType();
  return physical == PhysicalType::VARCHAR ? 0 : static_cast<uint32_t>(duckdb::GetTypeIdSize(physical));
}

bool equal_by_bytes(const duckdb::LogicalType& type) {
  return !type.IsFloating() && !type.IsNested() && type.id() != LogicalTypeId::INTERVAL &&
         type.id() != LogicalTypeId::TIME_TZ;
}

bool has_ordinals(const duckdb::LogicalType& type) {
  return with_ordinal_type(type.InternalType(), [](auto) {});
}

void to_ordinals(duckdb::Vector& values, size_t count, int64_t* out) {
  duckdb::UnifiedVectorFormat format;
  values.ToUnifiedFormat(count, format);
  const bool known = with_ordinal_type(values.GetType().InternalType(), [&]<typename T>(T) {
    const auto* data = reinterpret_cast<const T*>(format.data);
    if (!format.sel->IsSet() && format.validity.AllValid()) {
      for (size_t row = 0; row < count; ++row) out[row] = to_ordinal(data[row]);
      return;
    }
    for (size_t row = 0; row < count; ++row) {
      const size_t at = format.sel->get_index(row);
      out[row] = format.validity.RowIsValid(at) ? to_ordinal(data[at]) : 0;
    }
  });
  GALENA_ASSERT(known);
}

void from_ordinals(std::span<const int64_t> ordinals, duckdb::Vector& out) {
  const bool known = with_ordinal_type(out.GetType().InternalType(), [&]<typename T>(T) {
    auto* data = reinterpret_cast<T*>(out.GetData());
    for (size_t row = 0; row < ordinals.size(); ++row) data[row] = from_ordinal<T>(ordinals[row]);
  });
  GALENA_ASSERT(known);
}

void to_ordered_bytes(duckdb::Vector& values, size_t count, Values& out) {
  const PhysicalType physical = values.GetType().InternalType();
  duckdb::Vector keys(duckdb::LogicalType::BLOB, nullptr);
  const bool as_it_is = physical == PhysicalType::VARCHAR || physical == PhysicalType::INTERVAL;
  if (!as_it_is) {
    keys.Initialize(false, count);
    duckdb::CreateSortKeyHelpers::CreateSortKeyWithValidity(values, keys, ascending(), count);
  }
  duckdb::UnifiedVectorFormat format;
  (as_it_is ? values : keys).ToUnifiedFormat(count, format);
  for (size_t row = 0; row < count; ++row) {
    const size_t at = format.sel->get_index(row);
    if (!format.validity.RowIsValid(at)) {
      out.push_back({});
    } else if (physical == PhysicalType::INTERVAL) {
      append_interval(reinterpret_cast<const duckdb::interval_t*>(format.data)[at], out);
    } else {
      const auto& text = reinterpret_cast<const duckdb::string_t*>(format.data)[at];
      out.push_back({text.GetData(), text.GetSize()});
    }
  }
}

void from_ordered_bytes(std::string_view bytes, duckdb::Vector& out, size_t row) {
  const duckdb::string_t text(bytes.data(), static_cast<uint32_t>(bytes.size()));
  const PhysicalType physical = out.GetType().InternalType();
  if (physical == PhysicalType::VARCHAR) {
    duckdb::FlatVector::GetData<duckdb::string_t>(out)[row] = duckdb::StringVector::AddStringOrBlob(out, text);
  } else if (physical == PhysicalType::INTERVAL) {
    constexpr size_t kSize = sizeof(duckdb::interval_t);
    std::memcpy(out.GetData() + (row * kSize), bytes.substr(bytes.size() - kSize).data(), kSize);
  } else {
    duckdb::CreateSortKeyHelpers::DecodeSortKey(text, out, row, ascending());
  }
}

}  // namespace galena
