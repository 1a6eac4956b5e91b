#include "storage/column_block.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace galena {
namespace {

constexpr std::array<size_t, 8> kSizes{1, 2, 7, 9, 255, 600, 1023, 1024};

class ColumnBlockTest : public testing::Test {
 protected:
  uint64_t bits(unsigned width) { return width == 0 ? 0 : random_() >> (64 - width); }

  template <class Values>
  ColumnBlock encode(const Values& values, size_t rows) {
    bytes_.clear();
    const BlockEntry entry = encode_block(values, bytes_);
    bytes_.append(kPackedSlack, '\xFF');
    return {entry, rows, bytes_.data()};
  }

  /// Calls `check` with all rows, some ranges, and lists from dense to sparse.
  template <class Check>
  void for_each_selection(size_t rows, Check check) {
    check(Selection::range(0, rows));
    for (const unsigned one_in : {1, 2, 10, 100}) {
      const size_t first = random_() % rows;
      check(Selection::range(first, first + 1 + (random_() % (rows - first))));
      std::vector<uint16_t> list{static_cast<uint16_t>(first)};
      for (size_t row = first + 1; row < rows; ++row) {
        if (random_() % one_in == 0) list.push_back(row);
      }
      check(Selection::list(list.data(), list.size()));
    }
  }

  template <class Read, class Values>
  void expect_reads(const ColumnBlock& block, const Values& values, size_t rows) {
    for_each_selection(rows, [&](const Selection& selection) {
      BlockBuffer<Read> buffer;
      const Read* read = block.read(selection, buffer);
      for (size_t i = 0; i < selection.count; ++i) ASSERT_EQ(read[i], values[selection[i]]);
    });
  }

  std::mt19937_64 random_{1};
  std::string bytes_;
};

TEST_F(ColumnBlockTest, IntegersOfEveryWidthReadBack) {
  for (unsigned width = 0; width <= 64; ++width) {
    for (const size_t rows : kSizes) {
      SCOPED_TRACE(testing::Message() << width << " bits, " << rows << " rows");
      const uint64_t base = random_();
      std::vector<int64_t> values(rows);
      for (int64_t& value : values) value = static_cast<int64_t>(base + bits(width));
      expect_reads<int64_t>(encode(std::span<const int64_t>(values), rows), values, rows);
    }
  }
}

TEST_F(ColumnBlockTest, CodesReadBackPackedOrInRuns) {
  size_t with_runs = 0;
  for (unsigned width = 0; width <= 32; ++width) {
    for (const size_t rows : kSizes) {
      for (const unsigned run : {1, 12, 300}) {
        SCOPED_TRACE(testing::Message() << width << " bits, " << rows << " rows, runs of " << run);
        const uint64_t base = bits(32 - width);
        std::vector<Code> codes(rows);
        for (size_t i = 0; i < rows; ++i) codes[i] = i > 0 && random_() % run != 0 ? codes[i - 1] : base + bits(width);
        const ColumnBlock block = encode(std::span<const Code>(codes), rows);
        with_runs += block.run_ends().empty() ? 0 : 1;
        expect_reads<Code>(block, codes, rows);
      }
    }
  }
  EXPECT_GT(with_runs, 100);
}

TEST_F(ColumnBlockTest, ByteStringsReadBack) {
  for (const size_t longest : {0, 1, 300}) {
    for (const size_t rows : kSizes) {
      Values values;
      for (size_t i = 0; i < rows; ++i) values.push_back(std::string(random_() % (longest + 1), static_cast<char>(i)));
      expect_reads<std::string_view>(encode(values.view(), rows), values, rows);
    }
  }
}

TEST_F(ColumnBlockTest, TotalsEqualTheSumsOfThePieces) {
  for (const unsigned width : {0, 1, 20, 32, 33, 50}) {
    std::vector<int64_t> values(kBlockRows);
    for (int64_t& value : values) value = static_cast<int64_t>(bits(width)) - 12345;
    const ColumnBlock block = encode(std::span<const int64_t>(values), values.size());
    ASSERT_TRUE(ColumnBlock::can_total(block.entry()));
    for_each_selection(values.size(), [&](const Selection& selection) {
      std::vector<uint16_t> ends;
      std::vector<int64_t> expected{0};
      for (size_t i = 0; i < selection.count; ++i) {
        expected.back() += values[selection[i]];
        if (i + 1 < selection.count && random_() % 40 != 0) continue;
        ends.push_back(i + 1);
        expected.push_back(0);
      }
      BlockBuffer<int64_t> buffer;
      const int64_t* totals = block.read_totals(selection, ends, buffer);
      for (size_t piece = 0; piece < ends.size(); ++piece) ASSERT_EQ(totals[piece], expected[piece]);
    });
  }
  EXPECT_FALSE(ColumnBlock::can_total({.min = int64_t{1} << 54}));
  EXPECT_FALSE(ColumnBlock::can_total({.width = 54}));
}

TEST_F(ColumnBlockTest, MatchingPackedValuesKeepsThoseInRange) {
  for (unsigned width = 1; width <= 32; ++width) {
    for (size_t count = 1; count <= kMaxPackedRanges; ++count) {
      std::vector<uint32_t> values(kBlockRows);
      for (uint32_t& value : values) value = bits(width);
      std::vector<uint32_t> packed((packed_size(values.size(), width) + kPackedSlack) / sizeof(uint32_t));
      pack(values, 0, width, reinterpret_cast<char*>(packed.data()));
      std::vector<PackedRange> ranges(count);
      for (PackedRange& range : ranges) {
        const auto [low, high] = std::minmax(values[random_() % values.size()], values[random_() % values.size()]);
        range = {low, (high - low) / 2};
      }
      std::array<uint64_t, kBlockRows / 64> before{};
      std::ranges::generate(before, std::ref(random_));
      auto mask = before;
      const bool whole = random_() % 2 == 0;
      const size_t first = whole ? 0 : random_() % 64 * kLanes;
      const size_t end = kBlockRows - (whole ? 0 : random_() % 64 * kLanes);
      match_packed(reinterpret_cast<const char*>(packed.data()), width, ranges, first, end, mask.data());
      for (size_t i = 0; i < values.size(); ++i) {
        const bool kept =
            i < first || i >= end ||
            std::ranges::any_of(
                ranges, [&](const PackedRange& range) { return values[i] - range.first <= range.spread; });
        ASSERT_EQ((mask[i / 64] >> (i % 64)) & 1, (before[i / 64] >> (i % 64)) & (kept ? 1 : 0)) << width << " " << i;
      }
    }
  }
}

}  // namespace
}  // namespace galena
