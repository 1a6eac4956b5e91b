#include "sql/query/frame.h"

#include <algorithm>

namespace galena {

FrameColumn FrameColumn::share() const {
  FrameColumn other{.values = duckdb::Vector(values.GetType(), nullptr), .ranks = ranks};
  other.values.Reference(values);
  return other;
}

duckdb::vector<duckdb::LogicalType> Frame::types() const {
  duckdb::vector<duckdb::LogicalType> types;
  for (const FrameColumn& column : columns) types.push_back(column.values.GetType());
  return types;
}

void Frame::view(size_t first, duckdb::DataChunk& chunk) const {
  const size_t end = std::min<size_t>(rows, first + STANDARD_VECTOR_SIZE);
  for (size_t at = 0; at < columns.size(); ++at) {
    const duckdb::Vector& values = columns[at].values;
    if (first == 0 && end == rows) {
      chunk.data[at].Reference(values);
    } else {
      chunk.data[at].Reference(duckdb::Vector(values, first, end));
    }
  }
  chunk.SetCardinality(end - first);
}

void Frame::select(const duckdb::SelectionVector& selection, size_t count) {
  for (FrameColumn& column : columns) {
    column.values.Slice(selection, count);
    if (!column.ranks) continue;
    std::vector<Code> ranks(count);
    for (size_t row = 0; row < count; ++row) ranks[row] = (*column.ranks)[selection.get_index(row)];
    column.ranks = std::make_shared<const std::vector<Code>>(std::move(ranks));
  }
  rows = count;
}

}  // namespace galena
