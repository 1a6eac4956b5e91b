#include "storage/dictionary.h"

#include <vector>

#include "unit/storage/support.h"

namespace galena {
namespace {

class DictionaryTest : public StoreTest {
 protected:
  static std::string encode(uint32_t width, const std::vector<std::string>& texts, bool has_null) {
    Values values(width);
    for (const std::string& text : texts) values.push_back(text);
    return encode_dictionary(values.view(), has_null);
  }

  Dictionary open(const std::string& bytes) const { return {file_of(bytes), {0, bytes.size()}}; }

  void expect_round_trip(uint32_t width, const std::vector<std::string>& texts, bool has_null) const {
    const Dictionary dictionary = open(encode(width, texts, has_null));
    EXPECT_EQ(dictionary.has_null(), has_null);
    EXPECT_EQ(dictionary.size(), texts.size() + (has_null ? 1 : 0));
    ASSERT_EQ(dictionary.values().size, texts.size());
    for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(dictionary.values()[i], texts[i]);
  }
};

TEST_F(DictionaryTest, KeepsValuesOfEitherShape) {
  for (const bool has_null : {false, true}) {
    expect_round_trip(0, {"", "a", std::string("b\0c", 3)}, has_null);
    expect_round_trip(2, {"ab", "cd"}, has_null);
    expect_round_trip(0, {}, has_null);
    expect_round_trip(8, {}, has_null);
  }
}

TEST_F(DictionaryTest, AlignsFixedWidthValues) {
  EXPECT_EQ(reinterpret_cast<uintptr_t>(open(encode(1, {"a"}, false)).values().bytes) % 16, 0);
}

TEST_F(DictionaryTest, DetectsEveryFlippedByteAndEveryCut) {
  const std::string good = encode(0, {"east", "west"}, true);
  for (size_t at = 0; at < good.size(); ++at) {
    std::string flipped = good;
    flipped[at] ^= 1;
    EXPECT_THAT([&] { open(flipped); }, fails_with(ErrorCode::Corrupt, "index file")) << at;
    EXPECT_THAT([&] { open(good.substr(0, at)); }, fails_with(ErrorCode::Corrupt, "index file")) << at;
  }
}

}  // namespace
}  // namespace galena
