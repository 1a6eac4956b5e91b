#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "core/error.h"
#include "storage/file_store.h"

namespace galena {

/// Matches a function that throws an Error with `code` and with `text` in its message.
inline auto fails_with(ErrorCode code, const std::string& text) {
  using namespace testing;
  return Throws<Error>(AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(text))));
}

/// A store in a temporary folder.
class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    std::string pattern = testing::TempDir() + "galena-XXXXXX";
    root_ = ::mkdtemp(pattern.data());
    store_ = open_local_store(root_ / "store");
  }
  ~StoreTest() override { std::filesystem::remove_all(root_); }

  /// A mapped file that holds just `bytes`.
  std::shared_ptr<const MappedFile> file_of(std::string_view bytes) const {
    const std::unique_ptr<StagedFile> file = store_->create_scratch();
    file->append(bytes);
    return file->map();
  }

  std::filesystem::path root_;
  std::unique_ptr<FileStore> store_;
};

}  // namespace galena
