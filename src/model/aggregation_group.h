#pragma once

#include <cstdint>
#include <vector>

namespace galena {

/// Positions in ModelDef::dimensions.
using DimensionList = std::vector<uint32_t>;

/// Kylin's rule for a family of cuboids. Each has all of `mandatory`, a prefix of each hierarchy, all or none of each
/// joint, and any of the rest of `include`. Those rules name only dimensions in `include`, and none twice.
struct AggregationGroup {
  DimensionList include;
  DimensionList mandatory;
  std::vector<DimensionList> hierarchies;
  std::vector<DimensionList> joints;
  uint32_t max_dimensions = 0;  // 0 for no cap; a hierarchy or joint counts as one, and a mandatory dimension as none
};

/// How many cuboids expand() would give, without making them. Exact up to 2^53.
double count_cuboids(const AggregationGroup& group);

/// The group's cuboids, each in the order of `include`. The empty cuboid is never one of them.
std::vector<DimensionList> expand(const AggregationGroup& group);

}  // namespace galena
