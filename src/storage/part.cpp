#include "storage/part.h"

#include <algorithm>
#include <format>
#include <utility>

namespace galena {

PartReader::PartReader(std::shared_ptr<const MappedFile> file, Extent extent)
    : file_(std::move(file)), extent_(extent) {
  std::string_view bytes = file_->bytes(extent);
  const uint64_t expected = remove_trailer(bytes, kPartMagic, file_->name());
  if (bytes.size() < sizeof(PartFooter)) throw_corrupt(file_->name(), "it is cut short");
  const size_t directory_end = bytes.size() - sizeof(PartFooter);
  const auto footer = load<PartFooter>(bytes.data() + directory_end);
  if (footer.directory > directory_end || checksum(bytes.substr(footer.directory)) != expected) {
    throw_corrupt(file_->name(), std::format("the directory of the part at byte {} fails its checksum", extent.offset));
  }
  data_ = bytes.data();
  data_size_ = footer.directory;
  rows_ = footer.rows;
  blocks_ = footer.blocks;
  read_directory(bytes.substr(footer.directory, directory_end - footer.directory), footer);
}

void PartReader::read_directory(std::string_view directory, const PartFooter& footer) {
  ByteReader reader(directory, file_->name());
  reader.require(footer.columns <= directory.size() && footer.directory % alignof(BlockEntry) == 0);
  block_rows_ = reinterpret_cast<const uint16_t*>(reader.take(blocks_, sizeof(uint16_t)).data());
  reader.require(std::all_of(block_rows_, block_rows_ + blocks_, [](size_t rows) { return rows - 1 < kBlockRows; }));

  columns_.resize(footer.columns);
  std::vector<Column*> varying;
  for (Column& column : columns_) {
    const auto tag = reader.fixed<uint8_t>();
    column.type = static_cast<ColumnType>(tag >> 1);
    reader.require(column.type <= ColumnType::Bytes);
    column.whole.min = static_cast<int64_t>(reader.varint());
    if (column.type == ColumnType::Codes) {
      column.whole.spread = static_cast<uint32_t>(reader.varint());
      ++dimensions_;
    }
    if ((tag & 1) != 0) varying.push_back(&column);
  }
  reader.take(reader.rest().size() % alignof(BlockEntry));
  reader.require(reader.rest().size() == varying.size() * blocks_ * sizeof(BlockEntry));

  checked_ = std::make_unique<std::atomic<bool>[]>(varying.size() * blocks_);
  for (size_t i = 0; i < varying.size(); ++i) {
    varying[i]->entries = reinterpret_cast<const BlockEntry*>(reader.rest().data()) + (i * blocks_);
    varying[i]->checked = checked_.get() + (i * blocks_);
  }
}

void PartReader::check(size_t column, size_t block) const {
  const BlockEntry& found = entry(column, block);
  const size_t size = stored_size(type(column), found, rows_in(block));
  if (found.offset + size > data_size_ ||
      static_cast<uint32_t>(checksum({data_ + found.offset, size})) != found.checksum) {
    throw_corrupt(file_->name(), std::format("column {} of block {} in the part at byte {} fails its checksum", column,
                                             block, extent_.offset));
  }
  columns_[column].checked[block].store(true, std::memory_order_relaxed);
}

PartList::PartList(const std::shared_ptr<const MappedFile>& file, std::span<const Extent> extents) {
  readers_.reserve(extents.size());
  for (const Extent& extent : extents) pointers_.push_back(&readers_.emplace_back(file, extent));
}

}  // namespace galena
