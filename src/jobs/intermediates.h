#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "jobs/dependencies.h"

namespace galena {

/// Cuboids worth making only as parents: each can supply several of `roots`, and is sure to be so much smaller than
/// the flat table that feeding it alone is cheaper than feeding them. Requires every column's cardinality.
std::vector<Columns> choose_intermediates(std::span<const Columns> roots, const Dependencies& dependencies,
                                          std::optional<uint32_t> segment, uint64_t flat_rows);

}  // namespace galena
