#include "sql/flat/snapshot.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "duckdb/common/serializer/binary_deserializer.hpp"
#include "duckdb/common/serializer/binary_serializer.hpp"
#include "duckdb/common/serializer/memory_stream.hpp"
#include "sql/flat/row_expression.h"
#include "sql/flat/snapshot_writer.h"
#include "sql/flat/table_scan.h"
#include "storage/bytes.h"

// A snapshot is the XXH3 checksum of all that follows it, the format's number, a chunk with no rows that gives the
// types, and the chunks that hold the rows. Chunks are in DuckDB's binary serialization.

namespace galena {
namespace {

using Checksum = uint64_t;
constexpr uint64_t kFormat = 1;

Checksum checksum_of(std::string_view snapshot) {
  return checksum(snapshot.substr(sizeof(Checksum)));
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
  stream.Write(Checksum{});
  stream.Write(kFormat);
  duckdb::DataChunk types;
  types.Initialize(duckdb::Allocator::DefaultAllocator(), {relation.types.begin(), relation.types.end()});
  SnapshotSink(stream).add(types);

  std::vector<size_t> columns(table.columns.size());
  std::ranges::iota(columns, 0);
  const auto make_sink = [&](duckdb::ClientContext&) { return std::make_unique<SnapshotSink>(stream); };
  scan_table(schema, table, {.columns = columns, .in_order = true, .make_sink = make_sink});
  if (stream.GetPosition() > kMaxSnapshotBytes) return std::nullopt;

  const std::string_view bytes(reinterpret_cast<const char*>(stream.GetData()), stream.GetPosition());
  const Checksum checksum = checksum_of(bytes);
  std::memcpy(stream.GetData(), &checksum, sizeof(checksum));
  return file.append(bytes);
}

/// Whether the cuboid and the snapshots of earlier joins hold all that this join's keys read.
bool reaches(const BoundModel& model, const BoundJoin& join, std::span<const uint32_t> cuboid,
             std::span<const std::optional<Extent>> snapshots) {
  const auto held = [&](ModelColumn column) {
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
  struct {
    Checksum checksum;
    uint64_t format;
  } header{};
  if (bytes.size() > sizeof(header)) std::memcpy(&header, bytes.data(), sizeof(header));
  if (header.format != kFormat || header.checksum != checksum_of(bytes)) {
    throw Error(ErrorCode::Corrupt, "the snapshot of a lookup is damaged or of another format",
                "Run `galena build` to replace it.");
  }
}

duckdb::unique_ptr<duckdb::ColumnDataCollection> read_snapshot(std::string_view bytes) {
  check_snapshot(bytes);
  // The stream only reads, though its type would let it write.
  duckdb::MemoryStream stream(reinterpret_cast<duckdb::data_ptr_t>(const_cast<char*>(bytes.data())), bytes.size());
  stream.SetPosition(sizeof(Checksum) + sizeof(kFormat));
  duckdb::unique_ptr<duckdb::ColumnDataCollection> rows;
  while (stream.GetPosition() < bytes.size()) {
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
