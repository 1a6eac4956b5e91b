#include "sql/flat/interner.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <thread>
#include <unordered_map>

#include "core/error.h"

namespace galena {
namespace {

using testing::ElementsAre;

class InternerTest : public testing::Test {
 protected:
  MemoryBudget budget{100'000'000};
  ResidentMemory memory{budget};
};

TEST_F(InternerTest, NumbersWordsAsTheyComeWhileItChangesForm) {
  std::mt19937_64 random(1);
  // Compact, then scattered, then dense enough for an array again, then at both ends of the integers.
  const std::vector<std::function<uint64_t()>> phases = {
      [&] { return (random() % 1000) - 500; }, [&] { return random() % 400'000; }, [&] { return random() % 400'000; },
      [&] { return (uint64_t{1} << 63) + (random() % 64) - 32; }};
  Interner interner(sizeof(int64_t), memory, "words");
  std::unordered_map<int64_t, Code> expected;
  for (const auto& draw : phases) {
    std::vector<int64_t> words(100'000);
    std::ranges::generate(words, draw);
    std::vector<Code> ids(words.size());
    interner.intern({words.size(), words.data()}, ids.data());
    for (size_t row = 0; row < words.size(); ++row) {
      ASSERT_EQ(ids[row], expected.try_emplace(words[row], expected.size()).first->second);
    }
  }
  EXPECT_EQ(interner.size(), expected.size());
}

TEST_F(InternerTest, NoValueFindsNull) {
  Interner interner(sizeof(int32_t), memory, "words");
  EXPECT_EQ(interner.intern_null(), 0);
  const std::vector<int64_t> words = {-5, 0};
  std::vector<Code> ids(2);
  interner.intern({1, words.data()}, ids.data());
  EXPECT_FALSE(interner.find({2, words.data()}, ids.data()));
  EXPECT_THAT(ids, ElementsAre(1, kNoId));
}

TEST_F(InternerTest, TextsWithOneHashStayApart) {
  Interner interner(0, memory, "texts");
  const std::vector<std::string_view> texts = {"the first text", "the second text", "the first text", "a third text"};
  const std::vector<int64_t> words(texts.size(), word_for(texts[0]));
  std::vector<Code> ids(texts.size());
  interner.intern({3, words.data(), texts.data()}, ids.data());
  EXPECT_FALSE(interner.find({4, words.data(), texts.data()}, ids.data()));
  EXPECT_THAT(ids, ElementsAre(0, 1, 0, kNoId));
}

TEST_F(InternerTest, ThreadsAgreeOnEveryId) {
  constexpr size_t kValues = 50'000;
  Values texts;
  for (size_t value = 0; value < kValues; ++value) texts.push_back(std::to_string(value * value));
  Interner interner(0, memory, "texts");
  {
    std::vector<std::jthread> threads(4);
    for (auto& thread : threads) thread = std::jthread([&] { interner.intern(texts.view()); });
  }
  ASSERT_EQ(interner.size(), kValues);
  for (Code id = 0; id < kValues; ++id) ASSERT_EQ(interner.values()[id], texts[id]);
}

TEST_F(InternerTest, RefusesToPassItsShareOfMemoryAndGivesItBack) {
  MemoryBudget small(100'000);
  ResidentMemory little(small);
  Values texts;
  for (int value = 0; value < 20'000; ++value) texts.push_back(std::to_string(value));
  EXPECT_THAT([&] { Interner(0, little, "the dimension 'x'").intern(texts.view()); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("out of memory for the dimension 'x'")));
  EXPECT_EQ(small.used(), 0);
}

}  // namespace
}  // namespace galena
