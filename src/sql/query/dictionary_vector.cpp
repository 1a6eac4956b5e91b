#include "sql/query/dictionary_vector.h"

#include <cstring>

#include "core/error.h"
#include "sql/value_codec.h"

namespace galena {
namespace {

template <size_t Width>
void copy_values(const ValuesView& values, std::span<const Code> codes, duckdb::data_ptr_t out) {
  for (size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] < values.size) std::memcpy(out + (row * Width), values.bytes + (codes[row] * Width), Width);
  }
}

void point_at_texts(const ValuesView& values, std::span<const Code> codes, duckdb::string_t* out) {
  for (size_t row = 0; row < codes.size(); ++row) {
    const std::string_view text = codes[row] < values.size ? values[codes[row]] : std::string_view("");
    out[row] = duckdb::string_t(text.data(), static_cast<uint32_t>(text.size()));
  }
}

}  // namespace

duckdb::Vector decode(const Dictionary& dictionary, const duckdb::LogicalType& type, std::span<const Code> codes) {
  const ValuesView& values = dictionary.values();
  GALENA_ASSERT(values.width == stored_width(type));
  duckdb::Vector out(type, std::max<size_t>(codes.size(), 1));
  switch (values.width) {
    case 0:
      point_at_texts(values, codes, duckdb::FlatVector::GetData<duckdb::string_t>(out));
      break;
    case 1:
      copy_values<1>(values, codes, out.GetData());
      break;
    case 2:
      copy_values<2>(values, codes, out.GetData());
      break;
    case 4:
      copy_values<4>(values, codes, out.GetData());
      break;
    case 8:
      copy_values<8>(values, codes, out.GetData());
      break;
    default:
      copy_values<16>(values, codes, out.GetData());
  }
  if (dictionary.has_null()) {
    for (size_t row = 0; row < codes.size(); ++row) {
      if (codes[row] == values.size) duckdb::FlatVector::Validity(out).SetInvalid(row);
    }
  }
  return out;
}

bool codes_in_order(const duckdb::LogicalType& type) {
  if (type.InternalType() == duckdb::PhysicalType::VARCHAR) {
    return type.id() == duckdb::LogicalTypeId::VARCHAR || type.id() == duckdb::LogicalTypeId::BLOB;
  }
  return equal_by_bytes(type);
}

}  // namespace galena
