#include "catalog/catalog.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <limits>

#include "catalog/sqlite.h"
#include "core/error.h"

namespace galena {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr IndexId kFirst{1};
constexpr IndexId kSecond{2};

TableRecord sales_table() {
  return {.name = "edw.sales",
          .definition = "parquet",
          .files = {{"/data/it's \"é\".parquet", 10, std::numeric_limits<uint64_t>::max(), -3, 4}},
          .columns = {{"price", "DECIMAL(9,2)"}},
          .select = "SELECT 1"};
}

ModelChange two_indexes(const std::string& model) {
  BuildRecord build{.model = model,
                    .signature = "signature",
                    .time_zone = "Europe/Oslo",
                    .file = "a.cube",
                    .tables = {sales_table()},
                    .joins = {{.all_matched = true, .snapshot = Extent{64, 5}}, {.none_multiplied = true}},
                    .flat_rows = uint64_t{1} << 40,
                    .dimensions = {{"#0.1", "day", {128, 9}, 3}, {"#0.2", "city", {192, 9}, 2}},
                    .measures = {{},
                                 {.spec = {MeasureKind::TopN, 10},
                                  .key = "#0.3",
                                  .saw_null = true,
                                  .range = InputRange{-0.1, std::numeric_limits<double>::max()},
                                  .dictionary = Extent{256, 1}}},
                    .segments = {{DayRange{-5, 26}}, {}},
                    .indexes = {{kFirst, {1, 0}, 7, 300, 2}, {kSecond, {}, 0, 0, 0}}};
  return {.model = model, .build = build, .parts = {{kFirst, 0, {320, 100}, 3}, {kFirst, 1, {1ULL << 33, 200}, 4}}};
}

class CatalogTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = testing::TempDir() + "galena-catalog-" + std::to_string(getpid());
};

TEST_F(CatalogTest, ReturnsWhatAnotherConnectionCommitted) {
  Catalog reader(folder);
  const uint64_t before = reader.version();
  ModelChange change = two_indexes("sales");
  Catalog(folder).commit(change);

  EXPECT_NE(reader.version(), before);
  change.build->id = BuildId{1};
  EXPECT_THAT(reader.builds(), ElementsAre(*change.build));
  EXPECT_EQ(reader.parts(BuildId{1}, kFirst), change.parts);
  EXPECT_THAT(reader.parts(BuildId{1}, kSecond), IsEmpty());
}

TEST_F(CatalogTest, ABuildGoesWithItsLastIndexAndItsIdIsNotReused) {
  Catalog catalog(folder);
  catalog.commit(two_indexes("sales"));
  catalog.commit({.model = "sales", .retired = {{BuildId{1}, kFirst}}});
  EXPECT_EQ(catalog.builds().at(0).indexes.size(), 1);
  EXPECT_THAT(catalog.parts(BuildId{1}, kFirst), IsEmpty());

  catalog.commit({.model = "sales", .retired = {{BuildId{1}, kSecond}}});
  EXPECT_THAT(catalog.builds(), IsEmpty());
  catalog.commit(two_indexes("sales"));
  EXPECT_EQ(catalog.builds().at(0).id, BuildId{2});
}

TEST_F(CatalogTest, AFailedCommitChangesNothing) {
  Catalog catalog(folder);
  catalog.commit(two_indexes("sales"));
  const auto before = catalog.builds();
  ModelChange change = two_indexes("sales");
  change.retired = {{BuildId{1}, kFirst}};
  change.build->indexes[1].id = kFirst;
  EXPECT_THAT([&] { catalog.commit(change); }, ThrowsMessage<Error>(HasSubstr("UNIQUE constraint failed")));
  EXPECT_EQ(catalog.builds(), before);
}

TEST_F(CatalogTest, IndexIdsFollowTheKeysInOrderWithinAModel) {
  Catalog catalog(folder);
  EXPECT_THAT(catalog.index_ids("sales", {{"a", "b"}, {}}), ElementsAre(kFirst, kSecond));
  EXPECT_THAT(catalog.index_ids("sales", {{"b", "a"}, {}, {"a\",\"b"}, {"a", "b"}}),
              ElementsAre(IndexId{3}, kSecond, IndexId{4}, kFirst));
  EXPECT_THAT(catalog.index_ids("other", {{"b", "a"}}), ElementsAre(kFirst));
}

TEST_F(CatalogTest, ForgetsOnlyTheModelsNotNamed) {
  Catalog catalog(folder);
  const PlanRecord plan{"digest", {0, 5}};
  for (const char* model : {"old", "sales"}) {
    ModelChange change = two_indexes(model);
    change.plan = plan;
    catalog.commit(change);
  }
  catalog.keep_only({"sales"});
  ASSERT_EQ(catalog.builds().size(), 1);
  EXPECT_EQ(catalog.builds()[0].model, "sales");
  EXPECT_EQ(catalog.plan("sales"), plan);
  EXPECT_EQ(catalog.plan("old"), std::nullopt);

  const uint64_t version = catalog.version();
  catalog.keep_only({"sales"});
  EXPECT_EQ(catalog.version(), version);
}

TEST_F(CatalogTest, KeepsTheLatestRecordOfATable) {
  Catalog catalog(folder);
  TableRecord table = sales_table();
  EXPECT_EQ(catalog.table(table.name), std::nullopt);
  catalog.record_table(table);
  table.files.clear();
  catalog.record_table(table);
  EXPECT_EQ(catalog.table(table.name), table);
}

TEST_F(CatalogTest, ManyMayOpenANewCatalogAtOnce) {
  std::vector<std::future<void>> writers(8);
  for (auto& writer : writers) {
    writer = std::async(std::launch::async, [&] { Catalog(folder).commit(two_indexes("sales")); });
  }
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(Catalog(folder).builds().size(), writers.size());
}

TEST_F(CatalogTest, RefusesANewerFormat) {
  const Catalog catalog(folder);
  SqlConnection(folder / "catalog.db").execute("UPDATE counters SET value = 99 WHERE name = 'format'");
  EXPECT_THAT([&] { Catalog{folder}; }, ThrowsMessage<Error>(HasSubstr("has format 99")));
}

TEST_F(CatalogTest, ReportsADamagedRecord) {
  Catalog catalog(folder);
  catalog.commit(two_indexes("sales"));
  SqlConnection(folder / "catalog.db").execute("UPDATE builds SET record = '{}'");
  EXPECT_THAT([&] { catalog.builds(); }, ThrowsMessage<Error>(HasSubstr("holds a damaged record")));
}

TEST_F(CatalogTest, ReportsAFileThatIsNoCatalog) {
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "catalog.db") << std::string(4096, 'x');
  EXPECT_THAT([&] { Catalog{folder}; }, ThrowsMessage<Error>(HasSubstr("file is not a database")));
}

}  // namespace
}  // namespace galena
