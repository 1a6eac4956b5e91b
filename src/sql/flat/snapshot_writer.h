#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sql/schema.h"
#include "storage/file_store.h"

namespace galena {

/// A lookup that is larger before compression gets no snapshot.
inline constexpr uint64_t kMaxSnapshotBytes = 32'000'000;

/// For each join, appends a snapshot of its lookup to `file` if a query could reach that lookup from one of `cuboids`:
/// through dimensions that are the join's key, or through other snapshots. A cuboid is its positions in
/// ModelDef::dimensions. Joins to one table share a snapshot. Throws Error(BadSource) and Error(Io).
std::vector<std::optional<Extent>> write_snapshots(const Schema& schema, const PinnedModel& model,
                                                   std::span<const std::vector<uint32_t>> cuboids, StagedFile& file);

/// Throws Error(Corrupt) unless read_snapshot() could read these bytes.
void check_snapshot(std::string_view bytes);

}  // namespace galena
