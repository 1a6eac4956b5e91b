#pragma once

#include <span>
#include <vector>

#include "duckdb/common/types/selection_vector.hpp"
#include "sql/query/frame.h"

namespace galena {

struct SortColumn {
  FrameColumn column;
  bool descending = false;
  bool nulls_first = false;
};

/// The first `wanted` of `rows` rows in the order that `columns` give. Requires that `wanted` is at most `rows`.
duckdb::SelectionVector sorted_rows(std::span<SortColumn> columns, size_t rows, size_t wanted);

}  // namespace galena
