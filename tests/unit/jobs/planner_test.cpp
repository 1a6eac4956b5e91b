#include "jobs/planner.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace galena {
namespace {

using testing::ElementsAre;

TEST(Planner, KeepsRequiredCuboidsWhateverTheyCost) {
  const std::vector<Candidate> candidates = {{{0}, 5, 5}, {{0, 1}, 100, 100, true}};
  EXPECT_THAT(choose_cuboids(candidates, 1000, 10), ElementsAre(1));
  EXPECT_THAT(choose_cuboids(candidates, 1000, 105), ElementsAre(1, 0));
}

TEST(Planner, ACuboidLosesItsBenefitToOneThatCoversIt) {
  // At first {0} saves 90 rows for 20 bytes and {2} saves 50. Once {0, 1} is kept, {0} saves only 2.
  const std::vector<Candidate> candidates = {{{0}, 10, 20}, {{0, 1}, 12, 20}, {{2}, 50, 20}};
  EXPECT_THAT(choose_cuboids(candidates, 100, 40), ElementsAre(1, 2));
  EXPECT_THAT(choose_cuboids(candidates, 100, 60), ElementsAre(1, 2, 0));
}

TEST(Planner, PassesOverWhatDoesNotFitAndFollowsWeights) {
  const std::vector<Candidate> candidates = {{{0}, 10, 50, false, 100}, {{1}, 10, 10}, {{2}, 20, 10, false, 2}};
  EXPECT_THAT(choose_cuboids(candidates, 100, 15), ElementsAre(2));
}

TEST(CoverIndex, AgreesWithTestingEverySet) {
  constexpr uint32_t kColumns = 70;
  std::mt19937 random(1);
  const auto draw = [&](unsigned percent) {
    Columns columns;
    for (uint32_t column = 0; column < kColumns; ++column) {
      if (random() % 100 < percent) columns.push_back(column);
    }
    return columns;
  };
  CoverIndex index(kColumns);
  std::vector<Columns> sets;
  while (sets.size() < 200) {
    const Columns wanted = draw(sets.size() % 8);
    std::vector<uint32_t> expected;
    for (uint32_t set = 0; set < sets.size(); ++set) {
      if (std::ranges::includes(sets[set], wanted)) expected.push_back(set);
    }
    EXPECT_EQ(index.all_covering(wanted), expected);
    EXPECT_EQ(index.first_covering(wanted), expected.empty() ? std::nullopt : std::optional<size_t>(expected[0]));
    index.add(sets.emplace_back(draw(50)));
  }
}

}  // namespace
}  // namespace galena
