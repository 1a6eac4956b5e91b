#pragma once

#include <memory>
#include <vector>

#include "core/ids.h"
#include "duckdb/common/types/data_chunk.hpp"

namespace galena {

struct FrameColumn {
  duckdb::Vector values;
  /// If set, a number for each row that orders as its value does, with NULL last. It spares sorting the values.
  std::shared_ptr<const std::vector<Code>> ranks;

  /// Another column over the same memory.
  FrameColumn share() const;
};

/// A table in memory, with each column in one vector however long.
struct Frame {
  size_t rows = 0;
  std::vector<FrameColumn> columns;
  std::shared_ptr<const void> memory;  // what its values point to

  duckdb::vector<duckdb::LogicalType> types() const;
  /// Points `chunk`, which has the frame's types, at as many rows from `first` as it holds.
  void view(size_t first, duckdb::DataChunk& chunk) const;
  /// Keeps `count` rows, in the order of `selection`.
  void select(const duckdb::SelectionVector& selection, size_t count);
};

}  // namespace galena
