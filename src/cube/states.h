#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cube/batch.h"
#include "cube/measure.h"
#include "cube/zeroed_array.h"

namespace galena {

/// Where some of a batch's rows go.
struct Targets {
  std::span<const Slot> slots;
  const uint16_t* rows = nullptr;  // the row for each slot; null if they are the batch's first rows

  size_t row(size_t index) const { return rows == nullptr ? index : rows[index]; }
};

/// The measures' states for an array of groups. It is the one definition of each measure, for build, merge and query.
/// For one thread at a time, but threads may take from different slots of one donor.
///
/// A group's numbers are neighbouring 64-bit cells, so updating it touches one cache line. Zeroed cells are the state
/// over no input. What is rare or large lies in side arrays, made at first need: counts of NULLs, the multiples of 2^64
/// that a sum's cell has wrapped by, and summaries.
class States {
 public:
  /// `measures` starts with Rows.
  explicit States(std::span<const MeasureSpec> measures);
  States(States&&) = default;
  ~States();

  size_t slots() const { return slots_; }
  void grow(size_t slots);
  /// What each further slot would take, not counting a summary's contents.
  size_t bytes_per_slot() const;
  size_t summary_bytes() const { return summary_bytes_; }

  /// Writes the slots of [first, end) that have rows, and returns how many. `out` has room for all.
  size_t find_used(size_t first, size_t end, Slot* out) const;

  /// Throws Error(Corrupt) for a malformed stored summary.
  void add(const Targets& targets, const BatchStates& batch);

  /// Merges in one group of `donor`, which has the same measures, and moves its summaries out.
  void absorb(Slot slot, States& donor, Slot donor_slot) {
    int64_t* cells = cells_of(slot);
    const int64_t* given = donor.cells_of(donor_slot);
    if (cells[0] == 0) {
      for (size_t cell = 0, stride = stride_; cell < stride; ++cell) cells[cell] += given[cell];
    } else {
      absorb_cells(slot, given);
    }
    if (donor.has_side_arrays_) absorb_side_arrays(slot, donor, donor_slot);
  }
  void prefetch(Slot slot) const { __builtin_prefetch(cells_of(slot)); }

  /// Whether the measure is a count of NULLs, and there has been none.
  bool no_nulls(size_t measure) const {
    return measures_[measure].spec.kind == MeasureKind::Nulls && measures_[measure].nulls.empty();
  }
  /// Replaces `out` with the measure's states in `slots`, moving summaries out. Throws Error(Overflow).
  void take(size_t measure, std::span<const Slot> slots, MeasureColumn& out);
  /// Empties every slot. Requires that all summaries were taken.
  void clear();

 private:
  __extension__ using Int128 = __int128;

  struct Measure {
    MeasureSpec spec;
    size_t cell = 0;
    ZeroedArray<int64_t> nulls;
    ZeroedArray<Int128> carries;
    ZeroedArray<Summary*> summaries;  // owned
  };
  struct Addend {
    Measure* measure = nullptr;
    const int64_t* values = nullptr;
  };

  int64_t* cells_of(Slot slot) const { return cells_.data() + (slot * stride_); }
  template <class T>
  T& side(ZeroedArray<T>& array, Slot slot);

  /// Notes that a sum overflowed, leaving `cell`.
  [[gnu::cold, gnu::noinline]] void wrapped(Measure& measure, Slot slot, int64_t cell);
  template <size_t kCount, bool kListed>
  void add_sums(const Targets& targets, const Addend* addends);
  void add_sums(const Targets& targets, std::span<const Addend> addends);
  void add_high_halves(const Targets& targets, Measure& measure, const MeasureInput& input);
  void add_nulls(const Targets& targets, Measure& measure, const MeasureInput& input, bool stored);
  template <class Kept, class Change>
  void change_summaries(const Targets& targets, Measure& measure, const MeasureInput& input, Change change);
  void add_summaries(const Targets& targets, Measure& measure, const MeasureInput& input, const BatchStates& batch);
  void add_donated(const Targets& targets, const BatchStates& batch);

  void absorb_cells(Slot slot, const int64_t* given);
  void absorb_side_arrays(Slot slot, States& donor, Slot donor_slot);
  void take_high_halves(const Measure& measure, std::span<const Slot> slots, MeasureColumn& out) const;

  std::vector<Measure> measures_;
  size_t stride_ = 0;
  size_t slots_ = 0;
  ZeroedArray<int64_t> cells_;
  bool has_side_arrays_ = false;
  size_t summary_bytes_ = 0;
};

}  // namespace galena
