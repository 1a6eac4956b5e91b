#pragma once

#include <cstdint>

#include "storage/packing.h"

// What the reader and the writer of parts share. docs/part-format.md describes it.

namespace galena {

constexpr uint32_t kPartMagic = 0x54525047;  // "GPRT"

/// The most rows in a block. A writer ends a block sooner where its byte strings are long.
constexpr size_t kBlockRows = 1024;

enum class ColumnType : uint8_t { Codes, Integers, Bytes };

/// The directory's entry for one column of one block.
struct BlockEntry {
  int64_t min = 0;
  uint64_t offset : 46 = 0;  // from the start of the part
  uint64_t width : 7 = 0;    // bits in each packed value
  uint64_t runs : 11 = 0;    // Codes: 0 unless run-length encoded
  uint32_t spread = 0;       // Codes: the largest less `min`. Bytes: their total length.
  uint32_t checksum = 0;
};
static_assert(sizeof(BlockEntry) == 24);

/// Comes between the directory and the Trailer.
struct PartFooter {
  uint64_t directory = 0;  // its offset
  uint64_t rows = 0;
  uint32_t blocks = 0;
  uint32_t columns = 0;
};
static_assert(sizeof(PartFooter) + sizeof(Trailer) >= kPackedSlack);

/// The bytes that an entry refers to.
constexpr size_t stored_size(ColumnType type, const BlockEntry& entry, size_t rows) {
  if (entry.runs != 0) return packed_size(entry.runs, entry.width) + (entry.runs * sizeof(uint16_t));
  if (entry.width > 32) return packed_size(rows, 32) + packed_size(rows, entry.width - 32);
  return packed_size(rows, entry.width) + (type == ColumnType::Bytes ? entry.spread : 0);
}

}  // namespace galena
