#include "storage/part.h"

#include <format>
#include <vector>

#include "storage/part_writer.h"
#include "unit/storage/support.h"

namespace galena {
namespace {

// Columns: a constant, runs, packed codes, wide integers, zeros and byte strings.
std::array<Code, 3> codes_of(size_t row) {
  return {7, static_cast<Code>(row / 90), static_cast<Code>(row % 5)};
}
int64_t integer_of(size_t row) {
  return (static_cast<int64_t>(row % 7) << 33) - static_cast<int64_t>(row);
}
std::string text_of(size_t row) {
  return std::string(row % 2, 'x');
}

std::vector<std::string> expected_rows(size_t count) {
  std::vector<std::string> rows;
  rows.reserve(count);
  for (size_t row = 0; row < count; ++row) {
    const auto [first, second, third] = codes_of(row);
    rows.push_back(std::format("{} {} {} {} 0 {}", first, second, third, integer_of(row), text_of(row)));
  }
  return rows;
}

void add_block(Stripe& stripe, size_t first, size_t rows) {
  stripe.begin_block(rows);
  for (size_t column = 0; column < 3; ++column) {
    std::vector<Code> codes(rows);
    for (size_t i = 0; i < rows; ++i) codes[i] = codes_of(first + i)[column];
    stripe.add(codes);
  }
  std::vector<int64_t> integers(rows);
  Values texts;
  for (size_t i = 0; i < rows; ++i) {
    integers[i] = integer_of(first + i);
    texts.push_back(text_of(first + i));
  }
  stripe.add(integers);
  stripe.add_zeros();
  stripe.add(texts.view());
}

std::vector<std::string> read_rows(const PartReader& part) {
  std::vector<std::string> rows;
  for (size_t block = 0; block < part.blocks(); ++block) {
    const Selection all = Selection::range(0, part.rows_in(block));
    const size_t first = rows.size();
    rows.resize(first + all.count);
    const auto append = [&](size_t column, auto buffer) {
      const auto* values = part.block(column, block).read(all, buffer);
      for (size_t i = 0; i < all.count; ++i) rows[first + i] += std::format("{}{}", column == 0 ? "" : " ", values[i]);
    };
    for (size_t column = 0; column < part.columns(); ++column) {
      if (part.type(column) == ColumnType::Codes) append(column, BlockBuffer<Code>());
      if (part.type(column) == ColumnType::Integers) append(column, BlockBuffer<int64_t>());
      if (part.type(column) == ColumnType::Bytes) append(column, BlockBuffer<std::string_view>());
    }
  }
  return rows;
}

class PartTest : public StoreTest {
 protected:
  /// Two blocks make a stripe. Spills after the stripes whose bits are set in `spills`.
  std::string encode(const std::vector<size_t>& blocks, unsigned spills = 0) const {
    PartWriter writer;
    Stripe stripe;
    for (size_t block = 0, first = 0; block < blocks.size(); first += blocks[block++]) {
      add_block(stripe, first, blocks[block]);
      if (block % 2 == 0 && block + 1 < blocks.size()) continue;
      writer.append(stripe);
      if (((spills >> (block / 2)) & 1) != 0) writer.spill(*store_);
    }
    const auto file = store_->create_scratch();
    const Extent extent = std::move(writer).finish(*file);
    return std::string(file->map()->bytes(extent));
  }

  PartReader open(const std::string& bytes) const { return {file_of(bytes), {0, bytes.size()}}; }
};

TEST_F(PartTest, ReadsBackWhatWasWritten) {
  const PartReader part = open(encode({1024, 3, 1024, 1, 500}));
  EXPECT_EQ(part.rows(), 2552);
  EXPECT_EQ(part.dimensions(), 3);
  EXPECT_EQ(read_rows(part), expected_rows(2552));
  EXPECT_EQ(part.bounds(1).max, 2551 / 90);
  EXPECT_EQ(part.bounds(1, 2).min, 1027 / 90);
  EXPECT_EQ(part.bounds(0, 4).min, 7);
  EXPECT_TRUE(part.all_zero(4));
  EXPECT_FALSE(part.all_zero(3));
}

TEST_F(PartTest, SpillingChangesNoByte) {
  const std::vector<size_t> blocks{1024, 3, 1024, 1, 500};
  for (unsigned spills = 1; spills < 8; ++spills) EXPECT_EQ(encode(blocks, spills), encode(blocks));
}

TEST_F(PartTest, ASingleRowNeedsNoBlocks) {
  const std::string bytes = encode({1});
  EXPECT_LE(bytes.size(), 64);
  EXPECT_EQ(read_rows(open(bytes)), expected_rows(1));
}

TEST_F(PartTest, NoFlippedByteOrCutGivesAWrongRow) {
  const std::string good = encode({260, 9});
  const std::vector<std::string> expected = expected_rows(269);
  size_t harmless = 0;
  for (size_t at = 0; at < good.size(); ++at) {
    std::string flipped = good;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << (at % 8)));
    try {
      EXPECT_EQ(read_rows(open(flipped)), expected) << at;
      ++harmless;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::Corrupt);
      EXPECT_THAT(error.what(), testing::HasSubstr(root_.string()));
    }
    EXPECT_THAT([&] { open(good.substr(0, at)); }, fails_with(ErrorCode::Corrupt, "is damaged")) << at;
  }
  EXPECT_LT(harmless, 16);  // only padding
}

TEST_F(PartTest, RefusesANewerVersion) {
  std::string bytes = encode({10});
  bytes[bytes.size() - sizeof(Trailer) + offsetof(Trailer, version)] = 2;
  EXPECT_THAT([&] { open(bytes); }, fails_with(ErrorCode::Corrupt, "format version 2, but this Galena reads up to"));
}

}  // namespace
}  // namespace galena
