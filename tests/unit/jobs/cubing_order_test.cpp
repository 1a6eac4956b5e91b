#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "jobs/intermediates.h"
#include "jobs/layers.h"

namespace galena {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

enum : uint8_t { kCity, kNation, kNationCode, kSize, kDay, kMonth };

/// Four rows of a lookup, and a fact column with an expression of it.
std::vector<FlatColumn> shop_columns() {
  return {{.stream = 0, .of_lookup = true, .codes = {0, 1, 2, 2}, .cardinality = 3},
          {.stream = 0, .of_lookup = true, .codes = {1, 1, 0, 0}, .cardinality = 2},
          {.stream = 0, .of_lookup = true, .codes = {0, 0, 1, 1}, .cardinality = 2},
          {.stream = 0, .of_lookup = true, .codes = {0, 1, 0, 1}, .cardinality = 2},
          {.stream = 1, .codes = {2, 0, 1}, .cardinality = 3},
          {.stream = 2, .codes = {1, 0}, .cardinality = 2, .base = kDay, .base_to_own = {1, 0, 0}}};
}

TEST(Dependencies, AreThoseThatHoldOnEveryRow) {
  const auto columns = shop_columns();
  const Dependencies dependencies(columns);
  EXPECT_THAT(dependencies.closure({kCity}), ElementsAre(kCity, kNation, kNationCode));
  EXPECT_THAT(dependencies.closure({kSize, kDay}), ElementsAre(kSize, kDay, kMonth));
  EXPECT_THAT(dependencies.determinants({kNationCode, kMonth, kNation}), ElementsAre(kNationCode, kMonth));
  EXPECT_THAT(dependencies.determinants({kNation, kMonth, kCity, kDay}), ElementsAre(kCity, kDay));
  EXPECT_THAT(dependencies.codes(kCity, kNation), ElementsAre(1, 1, 0));
  EXPECT_THAT(dependencies.codes(kDay, kMonth), ElementsAre(0, 0, 1));
}

TEST(CubingOrder, FeedsOnlyWhatNoOtherCuboidSupplies) {
  const auto columns = shop_columns();
  const std::vector<Columns> cuboids = {{kNation, kMonth}, {kCity, kDay}, {kSize}, {kDay, kCity}, {}};
  const CubingOrder order = cubing_order(cuboids, Dependencies(columns));
  EXPECT_THAT(order.roots, ElementsAre(1, 2));
  EXPECT_THAT(order.layers, ElementsAre(ElementsAre(3), ElementsAre(0), ElementsAre(4)));
}

TEST(Intermediates, ReplaceManyRootsOnlyWhereTheyAreFarSmallerThanTheFlatTable) {
  std::vector<FlatColumn> columns;
  std::vector<Columns> pairs;
  for (uint32_t column = 0; column < 10; ++column) {
    columns.push_back({.stream = column, .cardinality = 10});
    for (uint32_t other = 0; other < column; ++other) pairs.push_back({other, column});
  }
  const Dependencies dependencies(columns);
  EXPECT_THAT(choose_intermediates(pairs, dependencies, std::nullopt, 10'000), IsEmpty());

  std::vector<Columns> all = choose_intermediates(pairs, dependencies, std::nullopt, 10'000'000);
  for (const Columns& parent : all) EXPECT_LE(dependencies.most_groups(parent), 100'000);
  all.insert(all.end(), pairs.begin(), pairs.end());
  EXPECT_LE(cubing_order(all, dependencies).roots.size(), 10);
}

}  // namespace
}  // namespace galena
