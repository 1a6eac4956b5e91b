#include <deque>

#include "unit/cube/cube_test.h"

namespace galena {
namespace {

CodeSet codes_between(Code first, Code end) {
  CodeSet codes;
  codes.append(first, end);
  return codes;
}

class ScanTest : public CubeTest {
 protected:
  /// One code, one range, a few ranges or many.
  CodeSet random_codes(Code cardinality) {
    const Code first = below(cardinality);
    const size_t shape = below(5);
    if (shape == 0) return codes_between(first, first + 1);
    if (shape == 1) return codes_between(first, first + 1 + below(cardinality - first));
    CodeSet codes;
    for (Code code = shape == 4 ? first : 0; code < cardinality; ++code) {
      if (below(shape == 2 ? std::max(cardinality / 3, 2U) : 2) == 0) codes.append(code, code + 1);
    }
    return codes;
  }

  ScanRequest random_request(const Cuboid& cuboid) {
    ScanRequest request{.parts = cuboid.parts->pointers(), .stored = measures_};
    for (uint32_t column = 0; column < cardinalities_.size(); ++column) {
      if (below(3) == 0) request.filters.push_back({column, random_codes(cardinalities_[column])});
    }
    std::ranges::shuffle(request.filters, random_);
    for (size_t more = below(4); more > 0; --more) {
      const auto column = static_cast<uint32_t>(below(cardinalities_.size()));
      ScanKey& key = request.keys.emplace_back(column, cardinalities_[column]);
      if (below(3) != 0) continue;
      key.cardinality = 1 + below(below(2) == 0 ? 5 : 4'000'000'000);
      std::vector<Code>& map = maps_.emplace_back(cardinalities_[column]);
      for (Code& code : map) code = below(key.cardinality);
      key.map = map;
    }
    for (size_t more = below(4); more > 0; --more) request.measures.push_back(below(measures_.size()));
    return request;
  }

  void expect_naive_answer(const ScanRequest& request, unsigned threads) const {
    std::vector<MeasureSpec> wanted;
    wanted.reserve(request.measures.size());
    for (const uint32_t position : request.measures) wanted.push_back(measures_[position]);
    std::vector<std::vector<bool>> passes;
    for (const ScanFilter& filter : request.filters) {
      std::vector<bool>& flags = passes.emplace_back(cardinalities_[filter.column]);
      for (const auto [first, end] : filter.codes.ranges()) std::fill(flags.begin() + first, flags.begin() + end, true);
    }
    const auto key_of = [&](const FlatRow& row) -> std::optional<Key> {
      for (size_t i = 0; i < passes.size(); ++i) {
        if (!passes[i][row.ids[request.filters[i].column]]) return std::nullopt;
      }
      Key key;
      for (const ScanKey& one : request.keys)
        key.push_back(one.map.empty() ? row.ids[one.column] : one.map[row.ids[one.column]]);
      return key;
    };
    expect_equal(to_answer(scan(request, threads), wanted), naive_answer(rows_, wanted, key_of));
  }

  void check_random_scans(int count, const ColumnFromFactor& segment = {}) {
    const Cuboid cuboid = build(segment);
    for (int round = 0; round < count; ++round) {
      SCOPED_TRACE(round);
      expect_naive_answer(random_request(cuboid), 1 + below(3));
    }
  }

  std::deque<std::vector<Code>> maps_;
};

TEST_F(ScanTest, SumsMatchTheNaiveOnes) {
  make_rows(20'000, {3, 6, 25, 300}, ValueRange::Small, 100);
  check_random_scans(300);
  make_rows(10'000, {200, 2, 1, 5000}, ValueRange::Bits64);
  check_random_scans(100, {.factor = 1, .cardinality = 2});
}

TEST_F(ScanTest, EveryKindMatchesTheNaiveOne) {
  measures_ = all_measures();
  make_rows(8000, {4, 20, 70}, ValueRange::Bits100, 4);
  check_random_scans(150, {.factor = 0, .cardinality = 4});
}

TEST_F(ScanTest, ThreadsShareALargeScan) {
  measures_.insert(measures_.end(), {{MeasureKind::Min}, {MeasureKind::Distinct}});
  make_rows(300'000, {5, 40, 3000}, ValueRange::Small, 5000);
  const Cuboid cuboid = build();
  ScanRequest request = all_measures_of(cuboid.parts->pointers());
  request.filters = {{2, codes_between(100, 900)}};
  for (const uint32_t column : {0, 2}) {
    request.keys = {{column, cardinalities_[column]}};
    expect_naive_answer(request, 4);
  }
}

TEST_F(ScanTest, ReadsOnlyTheBlocksThatMayMatch) {
  cardinalities_ = {2, 8, 4096};
  for (Code id = 0; id < 2 * 8 * 4096; ++id) rows_.push_back({{id / 32768, id / 4096 % 8, id % 4096}, 1});
  const Cuboid cuboid = build({.factor = 0, .cardinality = 2});
  ScanRequest request = all_measures_of(cuboid.parts->pointers());
  const auto stats = [&] {
    const ScanStats found = scan(request, 1).stats;
    return std::array{found.parts, found.ranges, found.blocks, found.rows};
  };
  using testing::ElementsAre;
  EXPECT_THAT(stats(), ElementsAre(2, 2, 64, 65536));
  request.filters = {{2, codes_between(5, 6)}};
  EXPECT_THAT(stats(), ElementsAre(2, 16, 16, 16384));
  request.filters = {{0, codes_between(1, 2)}, {1, codes_between(3, 5)}};
  EXPECT_THAT(stats(), ElementsAre(1, 1, 8, 8192));
  const std::vector<ScanStats> planned = plan_scan(request);
  ASSERT_EQ(planned.size(), 2);
  EXPECT_EQ(planned[0].blocks, 0);
  EXPECT_EQ(planned[1].blocks, 8);
  request.filters = {{1, CodeSet()}};
  EXPECT_THAT(stats(), ElementsAre(0, 0, 0, 0));
}

TEST_F(ScanTest, RefusesAPartThatDoesNotFitTheRequest) {
  make_rows(100, {10});
  const Cuboid cuboid = build();
  ScanRequest request = all_measures_of(cuboid.parts->pointers());
  request.keys = {{0, 5}};
  EXPECT_THAT([&] { scan(request, 1); }, fails_with(ErrorCode::Corrupt, "a code that its dictionary lacks"));
  request.stored = request.stored.first(2);
  EXPECT_THAT([&] { scan(request, 1); }, fails_with(ErrorCode::Corrupt, "other measures than its index"));
}

TEST(CodeSetTest, SetOperationsMatchBitMasks) {
  const auto to_set = [](unsigned mask) {
    CodeSet codes;
    for (Code code = 0; code < 6; ++code) codes.append(code, code + ((mask >> code) & 1));
    return codes;
  };
  for (unsigned left = 0; left < 64; ++left) {
    EXPECT_EQ(to_set(left).count(), std::popcount(left));
    EXPECT_EQ(to_set(left).ranges().size(), std::popcount(left & ~(left << 1)));
    EXPECT_EQ(to_set(left).contains_any(2, 4), (left & 0b11100) != 0);
    EXPECT_EQ(to_set(left).contains_all(2, 4), (left & 0b11100) == 0b11100);
    for (unsigned right = 0; right < 64; ++right) {
      EXPECT_TRUE(
          std::ranges::equal(intersection(to_set(left), to_set(right)).ranges(), to_set(left & right).ranges()));
      EXPECT_TRUE(std::ranges::equal(set_union(to_set(left), to_set(right)).ranges(), to_set(left | right).ranges()));
    }
  }
}

}  // namespace
}  // namespace galena
