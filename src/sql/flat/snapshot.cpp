#include "sql/flat/snapshot.h"

#include <zstd.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "duckdb/common/serializer/binary_deserializer.hpp"
#include "duckdb/common/serializer/binary_serializer.hpp"
#include "duckdb/common/serializer/memory_stream.hpp"
#include "sql/flat/row_expression.h"
#include "sql/flat/snapshot_writer.h"
#include "sql/flat/table_scan.h"
#include "storage/bytes.h"

// A snapshot is one zstd frame and a Trailer. The frame holds a chunk with no rows, which gives the types, and then
// the chunks with the rows, all in DuckDB's binary serialization.

namespace galena {
namespace {

constexpr uint32_t kSnapshotMagic = 0x504E5347;  // "GSNP"
constexpr int kCompressionLevel = 1;

/// The zstd frame.
std::string_view checked_frame(std::string_view snapshot) {
  constexpr std::string_view kName = "with a lookup's snapshot";
  const uint64_t expected = remove_trailer(snapshot, kSnapshotMagic, kName);
  if (checksum(snapshot) != expected) throw_corrupt(kName, "it fails its checksum");
  return snapshot;
}

class SnapshotSink : public ChunkSink {
 public:
  explicit SnapshotSink(duckdb::MemoryStream& stream) : stream_(stream) {}

  bool add(duckdb::DataChunk& chunk) override {
    duckdb::BinarySerializer::Serialize(chunk, stream_);
    return stream_.GetPosition() <= kMaxSnapshotBytes;
  }

 private:
  duckdb::MemoryStream& stream_;
};

std::optional<Extent> write_snapshot(const Schema& schema, const TableRecord& table, const BoundRelation& relation,
                                     StagedFile& file) {
  duckdb::MemoryStream stream;
  duckdb::DataChunk types;
  types.Initialize(duckdb::Allocator::DefaultAllocator(), {relation.types.begin(), relation.types.end()});
  SnapshotSink(stream).add(types);

  std::vector<size_t> columns(table.columns.size());
  std::ranges::iota(columns, 0);
  const auto make_sink = [&](duckdb::ClientContext&) { return std::make_unique<SnapshotSink>(stream); };
  scan_table(schema, table, {.columns = columns, .in_order = true, .make_sink = make_sink});
  if (stream.GetPosition() > kMaxSnapshotBytes) return std::nullopt;

  std::string bytes;
  bytes.resize_and_overwrite(ZSTD_compressBound(stream.GetPosition()), [&](char* out, size_t room) {
    const size_t size = ZSTD_compress(out, room, stream.GetData(), stream.GetPosition(), kCompressionLevel);
    return ZSTD_isError(size) != 0 ? 0 : size;
  });
  GALENA_ASSERT(!bytes.empty());
  append_trailer(bytes, 0, kSnapshotMagic);
  return file.append(bytes);
}

/// Whether the cuboid and the snapshots of earlier joins hold all that this join's keys read.
bool reaches(const BoundModel& model, const BoundJoin& join, std::span<const uint32_t> cuboid,
             std::span<const std::optional<Extent>> snapshots) {
  const auto held = [&](RelationColumn column) {
    return (column.relation != 0 && snapshots[column.relation - 1]) ||
           std::ranges::any_of(cuboid, [&](uint32_t at) { return as_column(*model.dimensions[at]) == column; });
  };
  return std::ranges::all_of(
      join.keys, [&](const BoundJoinKey& key) { return std::ranges::all_of(columns_of(*key.outer), held); });
}

}  // namespace

std::vector<std::optional<Extent>> write_snapshots(const Schema& schema, const PinnedModel& model,
                                                   std::span<const std::vector<uint32_t>> cuboids, StagedFile& file) {
  const BoundModel& bound = *model.bound;
  std::vector<std::optional<Extent>> snapshots(bound.joins.size());
  std::map<size_t, std::optional<Extent>> by_table;
  for (size_t join = 0; join < snapshots.size(); ++join) {
    const auto reached = [&](const auto& cuboid) { return reaches(bound, bound.joins[join], cuboid, snapshots); };
    if (std::ranges::none_of(cuboids, reached)) continue;
    const auto [entry, is_new] = by_table.try_emplace(model.summary.tables[join + 1]);
    if (is_new) entry->second = write_snapshot(schema, *model.tables[join + 1], bound.relations[join + 1], file);
    snapshots[join] = entry->second;
  }
  return snapshots;
}

void check_snapshot(std::string_view bytes) {
  checked_frame(bytes);
}

duckdb::unique_ptr<duckdb::ColumnDataCollection> read_snapshot(std::string_view bytes) {
  const std::string_view frame = checked_frame(bytes);
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  GALENA_ASSERT(size <= kMaxSnapshotBytes);
  std::vector<duckdb::data_t> chunks(size);
  const size_t unpacked = ZSTD_decompress(chunks.data(), size, frame.data(), frame.size());
  GALENA_ASSERT(unpacked == size);
  duckdb::MemoryStream stream(chunks.data(), size);
  duckdb::unique_ptr<duckdb::ColumnDataCollection> rows;
  while (stream.GetPosition() < size) {
    duckdb::BinaryDeserializer deserializer(stream);
    duckdb::DataChunk chunk;
    deserializer.Begin();
    chunk.Deserialize(deserializer);
    deserializer.End();
    if (!rows)
      rows = duckdb::make_uniq<duckdb::ColumnDataCollection>(duckdb::Allocator::DefaultAllocator(), chunk.GetTypes());
    rows->Append(chunk);
  }
  return rows;
}

}  // namespace galena
