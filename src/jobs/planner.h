#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jobs/cuboids.h"

namespace galena {

struct Candidate {
  Columns columns;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  bool required = false;
  double weight = 1;  // its share of the queries
};

/// Chooses cuboids to keep: the required ones whatever they cost, then again and again the one that fits and saves
/// the most rows read for each byte. A query for a candidate reads the smallest kept cuboid that has its columns, or
/// else `source_rows`. Returns positions in the order chosen; equal arguments give equal results.
std::vector<uint32_t> choose_cuboids(std::span<const Candidate> candidates, uint64_t source_rows,
                                     uint64_t budget_bytes);

}  // namespace galena
