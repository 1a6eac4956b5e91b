#include "sql/query/snapshot_cache.h"

#include "sql/flat/snapshot.h"

namespace galena {

std::shared_ptr<duckdb::ColumnDataCollection> SnapshotCache::get(const std::shared_ptr<const PublishedBuild>& build,
                                                                 Extent snapshot) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return entry.second.build.expired(); });
  Entry& entry = entries_[{build->record().id, snapshot.offset}];
  if (!entry.rows) entry = {.build = build, .rows = read_snapshot(build->bytes(snapshot))};
  return entry.rows;
}

}  // namespace galena
