#pragma once

#include <span>

#include "cube/part_output.h"
#include "storage/part.h"

namespace galena {

/// Merges sorted parts of one cuboid, under the same dictionaries, into one part of `segment` at the end of `file`.
/// Rows with equal codes become one. Memory does not grow with the parts' size or number. Requires a part.
/// Throws Error(Corrupt), Error(Io) and Error(Overflow).
WrittenPart merge_parts(std::span<const PartReader* const> parts, Code segment, const WriteContext& context,
                        StagedFile& file);

}  // namespace galena
