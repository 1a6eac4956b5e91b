#include <fstream>
#include <thread>
#include <vector>

#include "unit/storage/support.h"

namespace galena {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

using FileStoreTest = StoreTest;

TEST_F(FileStoreTest, AFileGetsItsNameOnlyWhenSealed) {
  EXPECT_THAT(store_->list(), IsEmpty());
  auto file = store_->create("one");
  EXPECT_EQ(file->append("abc"), (Extent{0, 3}));
  EXPECT_EQ(file->append("de"), (Extent{64, 2}));
  EXPECT_THAT(store_->list(), ElementsAre(StartsWith("one.staged-")));
  EXPECT_EQ(file->map()->bytes({64, 2}), "de");
  file->seal();
  file.reset();
  EXPECT_THAT(store_->list(), ElementsAre("one"));
  EXPECT_EQ(store_->open("one")->bytes({0, 3}), "abc");
}

TEST_F(FileStoreTest, UnsealedAndScratchFilesLeaveNothing) {
  store_->create("one")->append("abc");
  const auto scratch = store_->create_scratch();
  scratch->append("abc");
  EXPECT_THAT(store_->list(), IsEmpty());
}

TEST_F(FileStoreTest, AMappingSurvivesRemovalAndEviction) {
  const auto file = store_->create("one");
  const Extent extent = file->append("abc");
  file->seal();
  const auto mapped = store_->open("one");
  store_->remove("one");
  store_->remove("one");
  mapped->evict(extent);
  EXPECT_EQ(mapped->bytes(extent), "abc");
  EXPECT_THAT([&] { store_->open("one"); }, fails_with(ErrorCode::Corrupt, "one is damaged: it is missing"));
}

TEST_F(FileStoreTest, RefusesBytesPastTheEnd) {
  const auto mapped = file_of("abc");
  for (const Extent extent : {Extent{0, 4}, Extent{4, 1}, Extent{2, ~uint64_t{0}}}) {
    EXPECT_THAT([&] { mapped->bytes(extent); }, fails_with(ErrorCode::Corrupt, "it is cut short"));
  }
}

TEST_F(FileStoreTest, ReportsAFolderThatCannotBeMade) {
  std::ofstream(root_ / "store") << "a file";
  EXPECT_THAT([&] { store_->create("one"); }, fails_with(ErrorCode::Io, "cannot create"));
}

TEST_F(FileStoreTest, ThreadsAppendAtOnce) {
  const auto file = store_->create("one");
  const auto text = [](size_t number) { return std::string(number + 1, static_cast<char>(number)); };
  std::vector<Extent> extents(400);
  {
    std::vector<std::jthread> threads(4);
    for (size_t first = 0; first < threads.size(); ++first) {
      threads[first] = std::jthread([&, first] {
        for (size_t i = first; i < extents.size(); i += 4) extents[i] = file->append(text(i));
      });
    }
  }
  const auto mapped = file->map();
  for (size_t i = 0; i < extents.size(); ++i) EXPECT_EQ(mapped->bytes(extents[i]), text(i));
}

}  // namespace
}  // namespace galena
