#include "model/aggregation_group.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>

namespace galena {
namespace {

/// A hierarchy, joint or plain dimension. A cuboid takes none of it, or a prefix of at least `shortest` dimensions.
struct Unit {
  DimensionList dimensions;
  size_t shortest = 1;
};

std::vector<Unit> units_of(const AggregationGroup& group) {
  std::vector<Unit> units;
  units.reserve(group.include.size());
  for (const DimensionList& hierarchy : group.hierarchies) units.push_back({hierarchy, 1});
  for (const DimensionList& joint : group.joints) units.push_back({joint, joint.size()});
  std::set<uint32_t> ruled(group.mandatory.begin(), group.mandatory.end());
  for (const Unit& unit : units) ruled.insert(unit.dimensions.begin(), unit.dimensions.end());
  for (const uint32_t dimension : group.include) {
    if (!ruled.contains(dimension)) units.push_back({{dimension}, 1});
  }
  return units;
}

size_t cap_of(const AggregationGroup& group, size_t units) {
  return group.max_dimensions == 0 ? units : std::min<size_t>(group.max_dimensions, units);
}

/// Adds `cuboid`, and all that extend it by at most `room` of `units`.
void extend(const DimensionList& cuboid, std::span<const Unit> units, size_t room, std::vector<DimensionList>& out) {
  if (!cuboid.empty()) out.push_back(cuboid);
  for (size_t index = 0; room > 0 && index < units.size(); ++index) {
    DimensionList longer = cuboid;
    for (const uint32_t dimension : units[index].dimensions) {
      longer.push_back(dimension);
      if (longer.size() - cuboid.size() >= units[index].shortest)
        extend(longer, units.subspan(index + 1), room - 1, out);
    }
  }
}

}  // namespace

double count_cuboids(const AggregationGroup& group) {
  const std::vector<Unit> units = units_of(group);
  std::vector<double> ways(cap_of(group, units.size()) + 1);  // by the number of units taken
  ways[0] = 1;
  for (const Unit& unit : units) {
    const auto choices = static_cast<double>(unit.dimensions.size() - unit.shortest + 1);
    for (size_t taken = ways.size() - 1; taken > 0; --taken) ways[taken] += ways[taken - 1] * choices;
  }
  return std::accumulate(ways.begin(), ways.end(), group.mandatory.empty() ? -1.0 : 0.0);
}

std::vector<DimensionList> expand(const AggregationGroup& group) {
  const std::vector<Unit> units = units_of(group);
  std::vector<DimensionList> cuboids;
  extend(group.mandatory, units, cap_of(group, units.size()), cuboids);
  std::map<uint32_t, size_t> rank;
  for (const uint32_t dimension : group.include) rank.emplace(dimension, rank.size());
  for (DimensionList& cuboid : cuboids)
    std::ranges::sort(cuboid, {}, [&](uint32_t dimension) { return rank[dimension]; });
  return cuboids;
}

}  // namespace galena
