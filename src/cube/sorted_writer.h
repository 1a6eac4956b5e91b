#pragma once

#include <span>
#include <vector>

#include "cube/part_output.h"
#include "cube/sorted_groups.h"

namespace galena {

/// Appends the tables' groups to `file` as a sorted part for each segment, in the order of the segments. `columns` has
/// the segment, then the dimensions. Groups with equal codes become one row. The tables are of no use afterwards.
/// Throws Error(Io) and Error(Overflow).
std::vector<WrittenPart> write_sorted(std::span<GroupTable* const> tables, std::span<const ColumnFromFactor> columns,
                                      const WriteContext& context, unsigned threads, StagedFile& file);

}  // namespace galena
