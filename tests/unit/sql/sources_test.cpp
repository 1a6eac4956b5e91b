#include "sql/source/sources.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <format>
#include <fstream>

#include "sql/source/file_list.h"

namespace galena {
namespace {

namespace fs = std::filesystem;

class SourcesTest : public testing::Test {
 protected:
  void SetUp() override { write("data/old/a.csv"); }
  void TearDown() override { fs::remove_all(root_); }

  void write(const std::string& name) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << "n\n1\n";
  }

  fs::path root_ = fs::path(testing::TempDir()) / std::format("galena-sources-{}", getpid());
  ProjectDef project_{.root = root_, .state = root_ / ".galena", .tables = {{"main", "t", "data"}}};
  Database database_{{.memory_bytes = uint64_t{1} << 30}};
};

TEST_F(SourcesTest, GivesTheSameRecordUntilTheFilesChange) {
  Catalog catalog(project_.state);
  Sources sources(project_, catalog, database_);
  const PinnedTable first = sources.pin(0);
  write("data/_SUCCESS");
  EXPECT_EQ(sources.pin(0), first);
  write("data/old/a.csv");
  EXPECT_EQ(sources.last_known(0), first);
  EXPECT_NE(sources.pin(0)->files, first->files);
}

TEST_F(SourcesTest, TrustsTheCatalogWhileFilesAndDefinitionAreTheSame) {
  Catalog catalog(project_.state);
  TableRecord record = *Sources(project_, catalog, database_).pin(0);
  record.select = "what no reading of the file would give";
  catalog.record_table(record);
  EXPECT_EQ(Sources(project_, catalog, database_).pin(0)->select, record.select);
  project_.tables[0].columns = {{"n", "INTEGER"}};
  EXPECT_EQ(Sources(project_, catalog, database_).last_known(0)->columns.at(0).type, "INTEGER");
}

TEST_F(SourcesTest, AListingSeesANewFileDeepInAFolder) {
  FileList list = list_files(root_, project_.tables[0]);
  wait_for_clock(list);
  list.folders_settled = true;
  EXPECT_TRUE(is_current(list));
  write("data/old/b.csv");
  EXPECT_FALSE(is_current(list));
}

}  // namespace
}  // namespace galena
