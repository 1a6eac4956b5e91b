#include "storage/column_block.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/error.h"
#include "storage/simd_targets.h"

namespace galena {
namespace {

/// Adds without overflow: a block's values may lie up to 2^64 - 1 above its minimum.
template <class T>
T wrapping_add(T value, uint64_t offset) {
  return static_cast<T>(static_cast<uint64_t>(value) + offset);
}

/// Adds each piece's sum, times 2^shift, to its total.
GALENA_VECTORISED void add_pieces(const uint32_t* values, std::span<const uint16_t> ends, unsigned shift,
                                  int64_t* totals) {
  size_t index = 0;
  for (const size_t end : ends) {
    int64_t sum = 0;
    for (; index < end; ++index) sum += values[index];
    *totals++ += sum << shift;
  }
}

GALENA_VECTORISED void extract_plane(std::span<const int64_t> values, uint64_t base, uint64_t shift, uint32_t* plane) {
  for (size_t i = 0; i < values.size(); ++i) plane[i] = (static_cast<uint64_t>(values[i]) - base) >> shift;
}

void append_packed(std::string& out, std::span<const uint32_t> values, uint32_t base, unsigned width) {
  if (width == 0) return;
  const size_t start = out.size();
  out.resize_and_overwrite(start + packed_size(values.size(), width), [&](char* data, size_t /*room*/) {
    pack(values, base, width, data + start);
    return start + packed_size(values.size(), width);
  });
}

/// Completes the entry of the bytes from its offset on, and aligns the next block for 32-bit loads.
BlockEntry finish(BlockEntry entry, std::string& out) {
  if (entry.width == 0) return entry;
  entry.checksum = static_cast<uint32_t>(checksum(std::string_view(out).substr(entry.offset)));
  out.resize(round_up(out.size(), sizeof(uint32_t)));
  return entry;
}

}  // namespace

template <class T>
T* ColumnBlock::read_plane(const char* packed, unsigned width, T base, const Selection& selection,
                           BlockBuffer<T>& buffer) const {
  T* out = buffer.data();
  const size_t count = selection.count;
  const uint16_t* rows = selection.rows;
  if (width == 0) {
    std::fill_n(out, count, base);
  } else if (selection.sparse()) {
    for (size_t i = 0; i < count; ++i) out[i] = wrapping_add(base, packed_value(packed, width, rows[i]));
  } else {
    const auto [first, end] = rows_to_unpack(selection.first, selection.end);
    unpack(packed, width, base, first, end, out);
    if (rows == nullptr) return out + selection.first;
    for (size_t i = 0; i < count; ++i) out[i] = out[rows[i]];
  }
  return out;
}

Code* ColumnBlock::read_runs(const Selection& selection, BlockBuffer<Code>& buffer) const {
  const std::span<const uint16_t> ends = run_ends();
  size_t run = std::ranges::upper_bound(ends, selection.first) - ends.begin();
  BlockBuffer<Code> codes;
  unpack(data_, entry_.width, static_cast<Code>(entry_.min), run, ends.size(), codes.data());
  Code* out = buffer.data();
  if (selection.sparse()) {
    for (size_t i = 0; i < selection.count; ++i) {
      while (ends[run] <= selection.rows[i]) ++run;
      out[i] = codes[run];
    }
    return out;
  }
  // Whole vectors are stored; the next run overwrites the excess.
  for (size_t row = selection.first; row < selection.end; row = ends[run++]) {
    const Code code = codes[run];
    for (const size_t end = ends[run]; row < end; row += kLanes) std::fill_n(out + row, kLanes, code);
  }
  if (selection.rows == nullptr) return out + selection.first;
  for (size_t i = 0; i < selection.count; ++i) out[i] = out[selection.rows[i]];
  return out;
}

Code* ColumnBlock::read(const Selection& selection, BlockBuffer<Code>& buffer) const {
  if (entry_.runs != 0) return read_runs(selection, buffer);
  return read_plane(data_, entry_.width, static_cast<Code>(entry_.min), selection, buffer);
}

int64_t* ColumnBlock::read(const Selection& selection, BlockBuffer<int64_t>& buffer) const {
  const unsigned width = entry_.width;
  int64_t* out = read_plane(data_, std::min(width, 32U), entry_.min, selection, buffer);
  if (width <= 32) return out;
  BlockBuffer<uint32_t> plane;
  const uint32_t* high = read_plane(data_ + packed_size(rows_, 32), width - 32, 0U, selection, plane);
  for (size_t i = 0, count = selection.count; i < count; ++i) out[i] = wrapping_add(out[i], uint64_t{high[i]} << 32);
  return out;
}

std::string_view* ColumnBlock::read(const Selection& selection, BlockBuffer<std::string_view>& buffer) const {
  if (constant()) {
    std::fill_n(buffer.data(), selection.count, std::string_view());
    return buffer.data();
  }
  const char* bytes = data_ + packed_size(rows_, entry_.width);
  for (size_t i = 0; i < selection.count; ++i) {
    const size_t row = selection[i];
    const uint32_t begin = row == 0 ? 0 : packed_value(data_, entry_.width, row - 1);
    buffer[i] = {bytes + begin, packed_value(data_, entry_.width, row) - begin};
  }
  return buffer.data();
}

bool ColumnBlock::can_total(const BlockEntry& entry) {
  constexpr unsigned kSafeBits = 62 - std::bit_width(kBlockRows);
  return entry.width <= kSafeBits && entry.min < (int64_t{1} << kSafeBits) && entry.min > -(int64_t{1} << kSafeBits);
}

int64_t* ColumnBlock::read_totals(const Selection& selection, std::span<const uint16_t> ends,
                                  BlockBuffer<int64_t>& buffer) const {
  for (size_t i = 0; i < ends.size(); ++i) buffer[i] = entry_.min * (ends[i] - (i == 0 ? 0 : ends[i - 1]));
  BlockBuffer<uint32_t> plane;
  const unsigned width = entry_.width;
  for (unsigned shift = 0; shift < width; shift += 32) {
    const char* packed = data_ + packed_size(rows_, shift);
    add_pieces(read_plane(packed, std::min(width - shift, 32U), 0U, selection, plane), ends, shift, buffer.data());
  }
  return buffer.data();
}

BlockEntry encode_block(std::span<const Code> codes, std::string& out) {
  const auto [min, max] = bounds_of(codes);
  BlockEntry entry{.min = min, .offset = out.size(), .spread = max - min};
  entry.width = std::bit_width(entry.spread);
  if (entry.width == 0) return entry;

  // Short runs are slower to read than packed codes, so they must save half the space.
  entry.runs = count_runs(codes);
  if (stored_size(ColumnType::Codes, entry, codes.size()) * 2 > packed_size(codes.size(), entry.width)) {
    entry.runs = 0;
    append_packed(out, codes, min, entry.width);
    return finish(entry, out);
  }
  BlockBuffer<uint16_t> ends;
  BlockBuffer<Code> values;
  find_run_ends(codes, ends.data());
  for (size_t run = 0; run < entry.runs; ++run) values[run] = codes[ends[run] - 1];
  append_packed(out, {values.data(), entry.runs}, min, entry.width);
  append_array<uint16_t>(out, {ends.data(), entry.runs});
  return finish(entry, out);
}

BlockEntry encode_block(std::span<const int64_t> integers, std::string& out) {
  const auto [min, max] = bounds_of(integers);
  const auto base = static_cast<uint64_t>(min);
  const unsigned width = std::bit_width(static_cast<uint64_t>(max) - base);
  BlockEntry entry{.min = min, .offset = out.size()};
  entry.width = width;
  BlockBuffer<uint32_t> plane;
  for (unsigned shift = 0; shift < width; shift += 32) {
    extract_plane(integers, base, shift, plane.data());
    append_packed(out, {plane.data(), integers.size()}, 0, std::min(width - shift, 32U));
  }
  return finish(entry, out);
}

BlockEntry encode_block(const ValuesView& values, std::string& out) {
  const uint64_t total = values.ends[values.size - 1];
  if (total > std::numeric_limits<uint32_t>::max()) {
    throw Error(ErrorCode::Limit, "a measure's state for one group is larger than 4 GiB",
                "Use an approximate measure, or a shorter partition period.");
  }
  BlockEntry entry{.offset = out.size(), .spread = static_cast<uint32_t>(total)};
  entry.width = std::bit_width(total);
  BlockBuffer<uint32_t> ends;
  std::copy_n(values.ends, values.size, ends.begin());
  append_packed(out, {ends.data(), values.size}, 0, entry.width);
  out.append(values.bytes, total);
  return finish(entry, out);
}

}  // namespace galena
