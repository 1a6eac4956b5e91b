#include "storage/part_writer.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace galena {

void Stripe::begin_block(size_t rows) {
  GALENA_ASSERT(rows >= 1 && rows <= kBlockRows);
  block_rows_.push_back(static_cast<uint16_t>(rows));
  next_ = 0;
}

Stripe::Column& Stripe::next_column(ColumnType type, size_t rows) {
  if (next_ == columns_.size()) columns_.push_back({.type = type});
  Column& column = columns_[next_++];
  GALENA_ASSERT(column.type == type && rows == block_rows_.back());
  return column;
}

void Stripe::add(std::span<const Code> codes) {
  Column& column = next_column(ColumnType::Codes, codes.size());
  column.entries.push_back(encode_block(codes, column.data));
}

void Stripe::add(std::span<const int64_t> integers) {
  Column& column = next_column(ColumnType::Integers, integers.size());
  column.entries.push_back(encode_block(integers, column.data));
}

void Stripe::add(const ValuesView& values) {
  Column& column = next_column(ColumnType::Bytes, values.size);
  column.entries.push_back(encode_block(values, column.data));
}

void Stripe::add_zeros() {
  next_column(ColumnType::Integers, block_rows_.back()).entries.emplace_back();
}

size_t Stripe::bytes() const {
  size_t total = 0;
  for (const Column& column : columns_) total += column.data.size();
  return total;
}

void PartWriter::append(Stripe& stripe) {
  if (stripe.block_rows_.empty()) return;
  if (block_rows_.empty()) columns_.resize(stripe.columns_.size());
  GALENA_ASSERT(columns_.size() == stripe.columns_.size());
  std::string& chunk = chunks_.emplace_back();
  chunk.reserve(stripe.bytes());
  for (size_t i = 0; i < columns_.size(); ++i) {
    Stripe::Column& source = stripe.columns_[i];
    GALENA_ASSERT(source.entries.size() == stripe.block_rows_.size());
    columns_[i].type = source.type;
    for (BlockEntry entry : source.entries) {
      entry.offset += size_ + chunk.size();
      columns_[i].entries.push_back(entry);
    }
    chunk.append(source.data);
    source.data.clear();
    source.entries.clear();
  }
  size_ += chunk.size();
  for (const uint16_t rows : stripe.block_rows_) {
    block_rows_.push_back(rows);
    rows_ += rows;
  }
  stripe.block_rows_.clear();
}

uint64_t PartWriter::memory() const {
  return size_ - spilled_size_ + (block_rows_.capacity() * columns_.size() * sizeof(BlockEntry));
}

void PartWriter::spill(FileStore& store) {
  if (!scratch_) scratch_ = store.create_scratch();
  for (const std::string& chunk : chunks_) spilled_.push_back(scratch_->append(chunk));
  chunks_.clear();
  spilled_size_ = size_;
}

void PartWriter::append_directory(std::string& out, uint64_t offset) const {
  const size_t start = out.size();
  append_array<uint16_t>(out, block_rows_);
  std::vector<const Column*> varying;
  for (const Column& column : columns_) {
    Bounds<int64_t> whole{column.entries[0].min, column.entries[0].min};
    bool varies = false;
    for (const BlockEntry& entry : column.entries) {
      varies = varies || entry.width != 0 || entry.min != whole.min;
      whole = {std::min(whole.min, entry.min), std::max(whole.max, entry.min + entry.spread)};
    }
    out.push_back(static_cast<char>((std::to_underlying(column.type) << 1) | (varies ? 1 : 0)));
    append_varint(out, whole.min);
    if (column.type == ColumnType::Codes) append_varint(out, whole.max - whole.min);
    if (varies) varying.push_back(&column);
  }
  out.resize(start + round_up(out.size() - start, alignof(BlockEntry)));
  for (const Column* column : varying) append_array<BlockEntry>(out, column->entries);
  append_fixed(out, PartFooter{offset, rows_, static_cast<uint32_t>(block_rows_.size()),
                               static_cast<uint32_t>(columns_.size())});
  append_trailer(out, start, kPartMagic);
}

Extent PartWriter::finish(StagedFile& file) && {
  GALENA_ASSERT(rows_ > 0);
  // The directory joins the last chunk, so that a small part is one write.
  std::string& last = chunks_.empty() ? chunks_.emplace_back() : chunks_.back();
  const uint64_t before_last = size_ - last.size();
  const uint64_t directory = round_up(size_, alignof(BlockEntry));
  last.resize(directory - before_last);
  append_directory(last, directory);

  const Extent extent = file.reserve(before_last + last.size());
  uint64_t offset = extent.offset;
  if (scratch_) {
    const std::shared_ptr<const MappedFile> scratch = scratch_->map();
    for (const Extent& piece : spilled_) {
      file.write(offset, scratch->bytes(piece));
      scratch->evict(piece);
      offset += piece.size;
    }
  }
  for (const std::string& chunk : chunks_) {
    file.write(offset, chunk);
    offset += chunk.size();
  }
  return extent;
}

}  // namespace galena
