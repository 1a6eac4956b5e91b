#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "storage/column_block.h"
#include "storage/file_store.h"

namespace galena {

/// Some neighbouring blocks of a part, encoded. Each column's bytes lie together, so a scan reads them in sequence.
/// Threads can fill a stripe each.
class Stripe {
 public:
  /// Starts a block of 1 to kBlockRows rows. Add a value for each row to each column, in order, dimensions first.
  void begin_block(size_t rows);
  void add(std::span<const Code> codes);
  void add(std::span<const int64_t> integers);
  void add(const ValuesView& values);
  /// Integers that are all 0.
  void add_zeros();

  /// The encoded size.
  size_t bytes() const;

 private:
  friend class PartWriter;

  struct Column {
    ColumnType type{};
    std::string data;
    std::vector<BlockEntry> entries;
  };
  Column& next_column(ColumnType type, size_t rows);

  std::vector<Column> columns_;
  std::vector<uint16_t> block_rows_;
  size_t next_ = 0;
};

/// Puts a part together from stripes. For one thread at a time. Its methods throw Error(Io).
class PartWriter {
 public:
  /// Adds the stripe's blocks and empties it.
  void append(Stripe& stripe);

  uint64_t rows() const { return rows_; }
  /// The bytes held in memory.
  uint64_t memory() const;
  /// Moves the blocks that are in memory to a scratch file, so that a part may be larger than memory.
  void spill(FileStore& store);

  /// Writes the part. Requires a row.
  Extent finish(StagedFile& file) &&;

 private:
  struct Column {
    ColumnType type{};
    std::vector<BlockEntry> entries;
  };
  void append_directory(std::string& out, uint64_t offset) const;

  std::vector<Column> columns_;
  std::vector<uint16_t> block_rows_;
  uint64_t rows_ = 0;
  uint64_t size_ = 0;  // of all blocks: first the spilled ones, then `chunks_`
  uint64_t spilled_size_ = 0;
  std::unique_ptr<StagedFile> scratch_;
  std::vector<Extent> spilled_;
  std::vector<std::string> chunks_;
};

}  // namespace galena
