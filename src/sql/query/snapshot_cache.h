#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "duckdb/common/types/column/column_data_collection.hpp"
#include "routing/published.h"

namespace galena {

/// The stored lookups that queries have used, unpacked, for as long as their builds are in use. Threads may share it.
class SnapshotCache {
 public:
  /// Throws Error(Corrupt).
  std::shared_ptr<duckdb::ColumnDataCollection> get(const std::shared_ptr<const PublishedBuild>& build,
                                                    Extent snapshot);

 private:
  struct Entry {
    std::weak_ptr<const PublishedBuild> build;
    std::shared_ptr<duckdb::ColumnDataCollection> rows;
  };

  std::mutex mutex_;
  std::map<std::pair<BuildId, uint64_t>, Entry> entries_;
};

}  // namespace galena
