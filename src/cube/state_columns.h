#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "cube/batch.h"
#include "cube/states.h"
#include "storage/part.h"
#include "storage/part_writer.h"

// How measures' states are kept in a part's columns. docs/part-format.md lists them.

namespace galena {

/// A block is ended once its summaries take this much, which bounds what must be read, checked or held at once.
constexpr size_t kBlockSummaryBytes = 1 << 20;

/// Throws Error(Corrupt) unless the part's columns are dimensions followed by those of `measures`.
void check_columns(const PartReader& part, std::span<const MeasureSpec> measures);

/// Decodes stored states into the form that States::add() takes. For one thread at a time.
class StateReader {
 public:
  /// Stands in `wanted` for a Rows that is not read: each row counts as 1.
  static constexpr uint32_t kUnread = ~uint32_t{0};

  /// `wanted` has positions in `stored`.
  StateReader(std::span<const MeasureSpec> stored, std::span<const uint32_t> wanted);

  /// The states of the selected rows, valid until the next call. Throws Error(Corrupt).
  BatchStates read(const PartReader& part, size_t block, const Selection& selection);

  /// Whether read_totals() can add up the block's states: all are sums, and too small to overflow.
  bool can_total(const PartReader& part, size_t block) const;
  /// As read(), with the selected rows added up into pieces. Each of `ends` counts the rows up to a piece's end.
  BatchStates read_totals(const PartReader& part, size_t block, const Selection& selection,
                          std::span<const uint16_t> ends);

  /// The stored size of the wanted summaries in a block.
  size_t summary_bytes(const PartReader& part, size_t block) const;

 private:
  struct Wanted {
    MeasureKind kind{};
    uint32_t column = kUnread;  // counted from the first after the dimensions
  };
  /// One measure's buffers.
  struct Room {
    BlockBuffer<int64_t> integers;
    union {
      BlockBuffer<int64_t> high;
      BlockBuffer<double> floats;
      BlockBuffer<uint8_t> valid;
    };
  };

  std::vector<Wanted> wanted_;
  std::vector<MeasureInput> inputs_;
  Buffers<Room> rooms_;
  std::vector<BlockBuffer<std::string_view>> views_;  // one for each summary
};

/// Collects one block of groups and encodes it. For one thread at a time.
class BlockEncoder {
 public:
  /// `measures` must outlive it. It has room for `rows` groups, at most kBlockRows.
  BlockEncoder(size_t dimensions, std::span<const MeasureSpec> measures, size_t rows);

  /// Row i of the block is slot i of the states, and has codes(d)[i] for dimension d.
  States& states() { return states_; }
  Code* codes(size_t dimension) { return codes_[dimension].data(); }

  /// Adds the first `rows` rows to `stripe` as a block, and empties the states. Throws Error(Overflow).
  void flush(size_t rows, Stripe& stripe);

 private:
  void encode_summaries(Stripe& stripe);

  size_t dimensions_;
  std::span<const MeasureSpec> measures_;
  States states_;
  Buffers<BlockBuffer<Code>> codes_;
  MeasureColumn column_;
};

}  // namespace galena
