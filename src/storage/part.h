#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "storage/column_block.h"
#include "storage/file_store.h"

namespace galena {

/// One immutable sorted run of a cuboid's rows. Threads may share a reader without locking.
///
/// Its columns are the dimensions' codes, then the measures' states. Every method requires a column and a block that
/// the part has.
class PartReader {
 public:
  /// Checks the directory; each block is checked when first read. Throws Error(Corrupt), naming the file.
  PartReader(std::shared_ptr<const MappedFile> file, Extent extent);

  const std::shared_ptr<const MappedFile>& file() const { return file_; }
  Extent extent() const { return extent_; }
  uint64_t rows() const { return rows_; }
  size_t columns() const { return columns_.size(); }
  size_t dimensions() const { return dimensions_; }
  ColumnType type(size_t column) const { return columns_[column].type; }
  size_t blocks() const { return blocks_; }
  size_t rows_in(size_t block) const { return block_rows_[block]; }

  /// Whether the column is 0, or empty, in every row.
  bool all_zero(size_t column) const { return columns_[column].entries == nullptr && columns_[column].whole.min == 0; }

  /// The least and greatest code of a dimension, in the part or in one block.
  Bounds<Code> bounds(size_t column) const { return bounds_in(columns_[column].whole); }
  Bounds<Code> bounds(size_t column, size_t block) const { return bounds_in(entry(column, block)); }

  /// What the directory says of a block.
  const BlockEntry& entry(size_t column, size_t block) const {
    const Column& found = columns_[column];
    return found.entries == nullptr ? found.whole : found.entries[block];
  }

  /// Valid while the reader lives. Throws Error(Corrupt) on a bad checksum.
  ColumnBlock block(size_t column, size_t block) const {
    const BlockEntry& found = entry(column, block);
    if (found.width == 0) return {found, rows_in(block), data_};
    if (!columns_[column].checked[block].load(std::memory_order_relaxed)) check(column, block);
    return {found, rows_in(block), data_ + found.offset};
  }

 private:
  struct Column {
    ColumnType type{};
    BlockEntry whole;                     // the bounds over all blocks, and the entry of each if `entries` is null
    const BlockEntry* entries = nullptr;  // by block
    std::atomic<bool>* checked = nullptr;
  };

  static Bounds<Code> bounds_in(const BlockEntry& entry) {
    return {static_cast<Code>(entry.min), static_cast<Code>(entry.min) + entry.spread};
  }
  void read_directory(std::string_view directory, const PartFooter& footer);
  void check(size_t column, size_t block) const;

  std::shared_ptr<const MappedFile> file_;
  Extent extent_;
  const char* data_ = nullptr;
  uint64_t data_size_ = 0;
  uint64_t rows_ = 0;
  size_t blocks_ = 0;
  size_t dimensions_ = 0;
  const uint16_t* block_rows_ = nullptr;
  std::vector<Column> columns_;
  std::shared_ptr<std::atomic<bool>[]> checked_;
};

/// Readers of some parts of one file.
class PartList {
 public:
  PartList(const std::shared_ptr<const MappedFile>& file, std::span<const Extent> extents);
  PartList(const PartList&) = delete;

  std::span<const PartReader* const> pointers() const { return pointers_; }

 private:
  std::vector<PartReader> readers_;
  std::vector<const PartReader*> pointers_;
};

}  // namespace galena
