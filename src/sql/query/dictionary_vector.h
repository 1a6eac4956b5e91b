#pragma once

#include <span>

#include "duckdb/common/types/vector.hpp"
#include "storage/dictionary.h"

namespace galena {

/// The values behind `codes`, which the dictionary holds as `type`. Text points into the dictionary.
duckdb::Vector decode(const Dictionary& dictionary, const duckdb::LogicalType& type, std::span<const Code> codes);

/// Whether the order of a dictionary's codes is the order of its values in SQL, with no two values equal.
bool codes_in_order(const duckdb::LogicalType& type);

}  // namespace galena
