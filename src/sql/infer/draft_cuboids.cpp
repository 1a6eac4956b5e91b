#include <algorithm>
#include <numeric>

#include "sql/infer/draft.h"

namespace galena {
namespace {

/// Cuboids of this size cost next to nothing, however small the fact table.
constexpr double kCheapRows = 50'000;
constexpr double kShareOfFact = 0.1;

class Packer {
 public:
  Packer(std::span<const DraftDimension> dimensions, std::span<const uint64_t> relation_rows)
      : dimensions_(dimensions), relation_rows_(relation_rows) {}

  /// Adds to `cuboid` each of `candidates` in turn with which it stays small, and keeps it unless another covers it.
  /// Returns the candidates left over. An empty cuboid takes the first whatever its size.
  std::vector<size_t> pack(std::vector<size_t> cuboid, const std::vector<size_t>& candidates) {
    const double limit = std::max(kCheapRows, kShareOfFact * static_cast<double>(relation_rows_.front()));
    std::vector<size_t> rest;
    for (const size_t dimension : candidates) {
      cuboid.push_back(dimension);
      if (cuboid.size() == 1 || rows_of(cuboid) <= limit) continue;
      cuboid.pop_back();
      rest.push_back(dimension);
    }
    const auto covers = [&](const DraftCuboid& other) {
      return std::ranges::all_of(cuboid, [&](size_t each) { return std::ranges::contains(other, each); });
    };
    if (std::ranges::none_of(cuboids_, covers)) cuboids_.push_back(cuboid);
    return rest;
  }

  std::vector<DraftCuboid> take() { return std::move(cuboids_); }

 private:
  /// A lookup has no more combinations than rows.
  double rows_of(const std::vector<size_t>& cuboid) const {
    std::vector<double> combinations(relation_rows_.size(), 1);
    for (const size_t index : cuboid) {
      combinations[dimensions_[index].relation] *=
          static_cast<double>(std::max<uint64_t>(dimensions_[index].distinct, 1));
    }
    double rows = 1;
    for (size_t relation = 0; relation < combinations.size(); ++relation) {
      rows *= std::min(combinations[relation], static_cast<double>(relation_rows_[relation]));
    }
    return std::min(rows, static_cast<double>(relation_rows_.front()));
  }

  std::span<const DraftDimension> dimensions_;
  std::span<const uint64_t> relation_rows_;
  std::vector<DraftCuboid> cuboids_;
};

}  // namespace

std::vector<DraftCuboid> draft_cuboids(std::span<const DraftDimension> dimensions, std::optional<size_t> day,
                                       std::span<const uint64_t> relation_rows) {
  std::vector<size_t> coarse_first(dimensions.size());
  std::ranges::iota(coarse_first, 0);
  if (day) std::erase(coarse_first, *day);
  std::ranges::stable_sort(coarse_first, {}, [&](size_t index) { return dimensions[index].distinct; });
  std::vector<std::vector<size_t>> by_relation(relation_rows.size());
  for (const size_t index : coarse_first) by_relation[dimensions[index].relation].push_back(index);
  // The coarsest dimension of each table, then the second of each, and so on.
  std::vector<size_t> in_turns;
  for (size_t turn = 0; in_turns.size() < coarse_first.size(); ++turn) {
    for (const auto& own : by_relation) {
      if (turn < own.size()) in_turns.push_back(own[turn]);
    }
  }

  Packer packer(dimensions, relation_rows);
  if (day) packer.pack({*day}, in_turns);
  packer.pack({}, in_turns);
  for (std::vector<size_t> rest : by_relation) {
    while (!rest.empty()) rest = packer.pack({}, rest);
  }
  return packer.take();
}

}  // namespace galena
