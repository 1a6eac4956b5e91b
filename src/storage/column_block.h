#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/ids.h"
#include "core/values.h"
#include "storage/part_format.h"

namespace galena {

/// Some rows of a block, ascending. There is at least one.
struct Selection {
  size_t first = 0;
  size_t end = 0;                  // one past the last
  size_t count = 0;                // of rows
  const uint16_t* rows = nullptr;  // null if they are all of [first, end)

  static Selection range(size_t first, size_t end) { return {first, end, end - first}; }
  static Selection list(const uint16_t* rows, size_t count) { return {rows[0], rows[count - 1] + 1U, count, rows}; }
  size_t operator[](size_t index) const { return rows == nullptr ? first + index : rows[index]; }

  /// Whether reading the rows one by one beats unpacking all that lie between them.
  bool sparse() const { return count * 8 < end - first; }
};

/// Room to decode a block into.
template <class T>
using BlockBuffer = std::array<T, kBlockRows + kLanes>;

/// One column of one block, as stored. It owns nothing.
///
/// Each read() requires the matching ColumnType, and returns a value for each selected row, somewhere in `buffer`.
class ColumnBlock {
 public:
  ColumnBlock(const BlockEntry& entry, size_t rows, const char* data) : entry_(entry), rows_(rows), data_(data) {}

  const BlockEntry& entry() const { return entry_; }
  bool constant() const { return entry_.width == 0; }
  /// The values less the minimum: one for each run, or for each row if there are no runs.
  const char* packed() const { return data_; }
  /// Where each run ends. Empty unless the block is run-length encoded.
  std::span<const uint16_t> run_ends() const {
    return {reinterpret_cast<const uint16_t*>(data_ + packed_size(entry_.runs, entry_.width)), entry_.runs};
  }

  /// The rows to unpack in order to get [first, end): the whole block where that is quicker.
  std::pair<size_t, size_t> rows_to_unpack(size_t first, size_t end) const {
    if (rows_ == kFastestCount && (end - first) * 8 > rows_ * 5) return {0, rows_};
    return {first, end};
  }

  Code* read(const Selection& selection, BlockBuffer<Code>& buffer) const;
  int64_t* read(const Selection& selection, BlockBuffer<int64_t>& buffer) const;
  std::string_view* read(const Selection& selection, BlockBuffer<std::string_view>& buffer) const;

  /// Whether the Integers of `entry` are small enough for read_totals().
  static bool can_total(const BlockEntry& entry);
  /// Adds up the selected Integers in pieces. Each of `ends` counts the selected rows up to a piece's end.
  int64_t* read_totals(const Selection& selection, std::span<const uint16_t> ends, BlockBuffer<int64_t>& buffer) const;

 private:
  template <class T>
  T* read_plane(const char* packed, unsigned width, T base, const Selection& selection, BlockBuffer<T>& buffer) const;
  Code* read_runs(const Selection& selection, BlockBuffer<Code>& buffer) const;

  BlockEntry entry_;
  size_t rows_;
  const char* data_;
};

/// Each appends from 1 to kBlockRows values to `out` and returns their entry, with its offset in `out`.
BlockEntry encode_block(std::span<const Code> codes, std::string& out);
BlockEntry encode_block(std::span<const int64_t> integers, std::string& out);
/// Requires values of varying width. Throws Error(Limit) if they pass 4 GiB.
BlockEntry encode_block(const ValuesView& values, std::string& out);

}  // namespace galena
