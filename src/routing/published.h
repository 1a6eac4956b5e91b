#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/catalog.h"
#include "routing/index_chooser.h"
#include "storage/dictionary.h"
#include "storage/part.h"

namespace galena {

struct OpenIndex {
  std::vector<PartRecord> records;
  std::vector<std::unique_ptr<PartReader>> owned;
  std::vector<const PartReader*> parts;  // as `records`
};

/// A build as queries use it. It opens its file, dictionaries and parts when they are first needed, throwing
/// Error(Corrupt) if it cannot, and keeps them for as long as it lives. Threads may share it.
class PublishedBuild {
 public:
  /// `catalog` and `store` must outlive it.
  PublishedBuild(BuildRecord record, Catalog& catalog, FileStore& store);

  const BuildRecord& record() const { return record_; }
  const IndexChooser& chooser() const { return chooser_; }
  const std::vector<MeasureSpec>& specs() const { return specs_; }
  /// Such as "sales/3".
  std::string name_of(const IndexRecord& index) const;

  std::optional<uint32_t> find_dimension(const std::string& key) const;
  /// A measure of that kind and key whose parameter is at least `spec`'s.
  std::optional<uint32_t> find_measure(const MeasureSpec& spec, const std::string& key) const;
  /// Whether `table` is as it was when this was built. `relation` is a position in BuildRecord::tables.
  bool built_from(size_t relation, const std::shared_ptr<const TableRecord>& table) const;

  const Dictionary& dictionary(uint32_t dimension) const;
  const OpenIndex& open(const IndexRecord& index) const;
  std::string_view bytes(Extent extent) const;

 private:
  const std::shared_ptr<const MappedFile>& file() const;

  BuildRecord record_;
  Catalog& catalog_;
  FileStore& store_;
  IndexChooser chooser_;
  std::vector<MeasureSpec> specs_;
  std::unordered_map<std::string, uint32_t> dimensions_;

  mutable std::mutex mutex_;  // guards all below
  mutable std::vector<std::shared_ptr<const TableRecord>> found_equal_;
  mutable std::shared_ptr<const MappedFile> file_;
  mutable std::map<uint32_t, Dictionary> dictionaries_;
  mutable std::map<IndexId, OpenIndex> indexes_;
};

using PublishedBuilds = std::vector<std::shared_ptr<const PublishedBuild>>;

/// Follows the catalog's builds, whichever process publishes them. Threads may share it.
class Published {
 public:
  /// The arguments must outlive it and all that it returns.
  Published(Catalog& catalog, FileStore& store) : catalog_(catalog), store_(store) {}

  /// The same pointer until the catalog changes.
  std::shared_ptr<const PublishedBuilds> current();

 private:
  Catalog& catalog_;
  FileStore& store_;
  std::mutex mutex_;
  uint64_t version_ = 0;
  std::shared_ptr<const PublishedBuilds> builds_;
};

}  // namespace galena
