#include "cube/states.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "core/error.h"
#include "cube/summaries/dispatch.h"

namespace galena {
namespace {

/// How many rows ahead a group's cells are fetched: enough to keep all of a core's misses in flight.
constexpr size_t kAhead = 48;
/// Cells that take no more are in the nearest caches already.
constexpr size_t kCachedBytes = 128 << 10;
/// The most sums that one pass over the rows updates.
constexpr size_t kFusedSums = 4;
/// What the allocator adds to a summary.
constexpr size_t kAllocationOverhead = 16;

constexpr BatchBuffer<int64_t> kOnes = [] {
  BatchBuffer<int64_t> ones{};
  ones.fill(1);
  return ones;
}();

constexpr bool is_sum(MeasureKind kind) {
  return kind == MeasureKind::Rows || kind == MeasureKind::IntegerSum;
}

/// Min and Max both keep the greatest unsigned `value ^ mask`, for which 0 is the state over no input.
constexpr int64_t extreme_mask(MeasureKind kind) {
  return kind == MeasureKind::Min ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int64_t>::min();
}

void raise_extreme(int64_t& cell, int64_t masked) {
  cell = static_cast<int64_t>(std::max(static_cast<uint64_t>(cell), static_cast<uint64_t>(masked)));
}

void add_float(int64_t& cell, double value) {
  cell = std::bit_cast<int64_t>(std::bit_cast<double>(cell) + value);
}

/// Calls visit(slot, row) for each target whose input is not NULL.
template <class Visit>
void for_each_valid(const Targets& targets, const uint8_t* valid, Visit visit) {
  for (size_t i = 0; i < targets.slots.size(); ++i) {
    const size_t row = targets.row(i);
    if (valid == nullptr || valid[row] != 0) visit(targets.slots[i], row);
  }
}

}  // namespace

States::States(std::span<const MeasureSpec> measures) {
  GALENA_ASSERT(!measures.empty() && measures[0].kind == MeasureKind::Rows);
  measures_.reserve(measures.size());
  // The sums' cells come first and in order, which add_sums() relies on.
  for (const MeasureSpec& spec : measures)
    measures_.push_back({.spec = spec, .cell = is_sum(spec.kind) ? stride_++ : 0});
  for (Measure& measure : measures_) {
    const MeasureKind kind = measure.spec.kind;
    if (kind == MeasureKind::FloatSum || kind == MeasureKind::Min || kind == MeasureKind::Max) measure.cell = stride_++;
  }
}

States::~States() {
  for (const Measure& measure : measures_) {
    for (const Summary* summary : std::span(measure.summaries.data(), measure.summaries.size())) delete summary;
  }
}

void States::grow(size_t slots) {
  cells_.grow(slots * stride_);
  for (Measure& measure : measures_) {
    if (!measure.nulls.empty()) measure.nulls.grow(slots);
    if (!measure.carries.empty()) measure.carries.grow(slots);
    if (!measure.summaries.empty()) measure.summaries.grow(slots);
  }
  slots_ = std::max(slots_, slots);
}

size_t States::bytes_per_slot() const {
  size_t bytes = stride_ * sizeof(int64_t);
  for (const Measure& measure : measures_) {
    if (!measure.nulls.empty()) bytes += sizeof(int64_t);
    if (!measure.carries.empty()) bytes += sizeof(Int128);
    if (has_summary(measure.spec.kind)) bytes += sizeof(Summary*);
  }
  return bytes;
}

template <class T>
T& States::side(ZeroedArray<T>& array, Slot slot) {
  if (array.empty()) [[unlikely]] {
    array.grow(slots_);
    has_side_arrays_ = true;
  }
  return array[slot];
}

size_t States::find_used(size_t first, size_t end, Slot* out) const {
  const size_t stride = stride_;
  const int64_t* rows = cells_.data();
  size_t count = 0;
  for (size_t slot = first; slot < end; ++slot) {
    out[count] = static_cast<Slot>(slot);
    count += rows[slot * stride] != 0 ? 1 : 0;
  }
  return count;
}

void States::wrapped(Measure& measure, Slot slot, int64_t cell) {
  side(measure.carries, slot) += cell < 0 ? 1 : -1;
}

template <size_t kCount, bool kListed>
void States::add_sums(const Targets& targets, const Addend* addends) {
  // Copies, which the compiler need not read again after each store.
  std::array<const int64_t*, kCount> values{};
  for (size_t k = 0; k < kCount; ++k) values[k] = addends[k].values;
  int64_t* const cells = cells_.data() + addends[0].measure->cell;
  const size_t stride = stride_;
  const Slot* const slots = targets.slots.data();
  const uint16_t* const rows = targets.rows;
  const size_t count = targets.slots.size();
  const auto add_row = [&](size_t i) {
    const size_t row = kListed ? rows[i] : i;
    int64_t* group = cells + (slots[i] * stride);
#pragma GCC unroll 4
    for (size_t k = 0; k < kCount; ++k) {
      if (__builtin_add_overflow(group[k], values[k][row], &group[k])) [[unlikely]] {
        wrapped(*addends[k].measure, slots[i], group[k]);
      }
    }
  };
  size_t i = 0;
  if (cells_.bytes() > kCachedBytes) {
    for (size_t first = 0; first < std::min(kAhead, count); ++first) prefetch(slots[first]);
    for (; i + kAhead < count; ++i) {
      __builtin_prefetch(cells + (slots[i + kAhead] * stride));
      add_row(i);
    }
  }
  for (; i < count; ++i) add_row(i);
}

void States::add_sums(const Targets& targets, std::span<const Addend> addends) {
  using Kernel = void (States::*)(const Targets&, const Addend*);
  static constexpr std::array<std::array<Kernel, 2>, kFusedSums> kKernels{{
      {&States::add_sums<1, false>, &States::add_sums<1, true>},
      {&States::add_sums<2, false>, &States::add_sums<2, true>},
      {&States::add_sums<3, false>, &States::add_sums<3, true>},
      {&States::add_sums<4, false>, &States::add_sums<4, true>},
  }};
  if (!addends.empty()) (this->*kKernels[addends.size() - 1][targets.rows != nullptr ? 1 : 0])(targets, addends.data());
}

void States::add_high_halves(const Targets& targets, Measure& measure, const MeasureInput& input) {
  for_each_valid(targets, nullptr, [&](Slot slot, size_t row) {
    // add_sums() read the lower half as signed, which is 2^64 too little if its top bit is set.
    const Int128 carry = Int128{input.high[row]} + (input.integers[row] < 0 ? 1 : 0);
    if (carry != 0) side(measure.carries, slot) += carry;
  });
}

void States::add_nulls(const Targets& targets, Measure& measure, const MeasureInput& input, bool stored) {
  if (stored ? input.integers == nullptr : input.valid == nullptr) return;
  for_each_valid(targets, nullptr, [&](Slot slot, size_t row) {
    const int64_t count = stored ? input.integers[row] : int64_t{input.valid[row] == 0};
    if (count != 0) side(measure.nulls, slot) += count;
  });
}

template <class Kept, class Change>
void States::change_summaries(const Targets& targets, Measure& measure, const MeasureInput& input, Change change) {
  size_t bytes = summary_bytes_;
  for_each_valid(targets, input.valid, [&](Slot slot, size_t row) {
    Summary*& summary = side(measure.summaries, slot);
    if (summary == nullptr) {
      summary = make_summary(measure.spec).release();
      bytes += summary->memory() + kAllocationOverhead;
    }
    auto& kept = static_cast<Kept&>(*summary);
    bytes -= kept.memory();
    change(kept, row);
    bytes += kept.memory();
  });
  summary_bytes_ = bytes;
}

void States::add_summaries(const Targets& targets, Measure& measure, const MeasureInput& input,
                           const BatchStates& batch) {
  if (batch.file != nullptr) {
    return change_summaries<Summary>(
        targets, measure, input, [&](Summary& kept, size_t row) { kept.merge_stored(input.bytes[row], *batch.file); });
  }
  visit_summary_class(measure.spec.kind, [&]<class Kept>(std::type_identity<Kept>) {
    change_summaries<Kept>(targets, measure, input, [&](Kept& kept, size_t row) { kept.add(input, row); });
  });
}

void States::add_donated(const Targets& targets, const BatchStates& batch) {
  for (size_t i = 0; i < targets.slots.size(); ++i) {
    if (i + kAhead < targets.slots.size()) prefetch(targets.slots[i + kAhead]);
    absorb(targets.slots[i], *batch.donor, batch.donor_slots[targets.row(i)]);
  }
}

void States::add(const Targets& targets, const BatchStates& batch) {
  if (batch.donor != nullptr) return add_donated(targets, batch);
  GALENA_ASSERT(batch.inputs.size() == measures_.size());
  const bool stored = batch.file != nullptr;

  // The sums go first, as their pass fetches the cells for the others.
  std::array<Addend, kFusedSums> addends;
  size_t count = 0;
  for (size_t i = 0; i < measures_.size(); ++i) {
    const MeasureKind kind = measures_[i].spec.kind;
    if (!is_sum(kind)) continue;
    const int64_t* values = batch.inputs[i].integers;
    addends[count++] = {&measures_[i],
                        kind == MeasureKind::Rows && (!stored || values == nullptr) ? kOnes.data() : values};
    if (count == kFusedSums) add_sums(targets, {addends.data(), std::exchange(count, 0)});
  }
  add_sums(targets, {addends.data(), count});

  for (size_t i = 0; i < measures_.size(); ++i) {
    Measure& measure = measures_[i];
    const MeasureInput& input = batch.inputs[i];
    const size_t cell = measure.cell;
    switch (measure.spec.kind) {
      case MeasureKind::Rows:
        break;
      case MeasureKind::IntegerSum:
        if (input.high != nullptr) add_high_halves(targets, measure, input);
        break;
      case MeasureKind::Nulls:
        add_nulls(targets, measure, input, stored);
        break;
      case MeasureKind::FloatSum:
        for_each_valid(targets, nullptr,
                       [&](Slot slot, size_t row) { add_float(cells_of(slot)[cell], input.floats[row]); });
        break;
      case MeasureKind::Min:
      case MeasureKind::Max:
        for_each_valid(targets, input.valid, [&, mask = extreme_mask(measure.spec.kind)](Slot slot, size_t row) {
          raise_extreme(cells_of(slot)[cell], input.integers[row] ^ mask);
        });
        break;
      default:
        add_summaries(targets, measure, input, batch);
    }
  }
}

void States::absorb_cells(Slot slot, const int64_t* given) {
  int64_t* cells = cells_of(slot);
  for (Measure& measure : measures_) {
    const MeasureKind kind = measure.spec.kind;
    if (is_sum(kind)) {
      int64_t& cell = cells[measure.cell];
      if (__builtin_add_overflow(cell, given[measure.cell], &cell)) wrapped(measure, slot, cell);
    } else if (kind == MeasureKind::FloatSum) {
      add_float(cells[measure.cell], std::bit_cast<double>(given[measure.cell]));
    } else if (kind == MeasureKind::Min || kind == MeasureKind::Max) {
      raise_extreme(cells[measure.cell], given[measure.cell]);
    }
  }
}

void States::absorb_side_arrays(Slot slot, States& donor, Slot donor_slot) {
  for (size_t i = 0; i < measures_.size(); ++i) {
    Measure& measure = measures_[i];
    const Measure& given = donor.measures_[i];
    if (!given.nulls.empty()) side(measure.nulls, slot) += given.nulls[donor_slot];
    if (!given.carries.empty()) side(measure.carries, slot) += given.carries[donor_slot];
    if (given.summaries.empty() || given.summaries[donor_slot] == nullptr) continue;

    std::unique_ptr<Summary> moved(std::exchange(given.summaries[donor_slot], nullptr));
    Summary*& summary = side(measure.summaries, slot);
    if (summary == nullptr) {
      summary = moved.release();
      summary_bytes_ += kAllocationOverhead;
    } else {
      summary_bytes_ -= summary->memory();
      summary->merge(*moved);
    }
    summary_bytes_ += summary->memory();
  }
}

void States::take_high_halves(const Measure& measure, std::span<const Slot> slots, MeasureColumn& out) const {
  if (measure.carries.empty() || std::ranges::all_of(slots, [&](Slot slot) { return measure.carries[slot] == 0; })) {
    return;
  }
  for (size_t i = 0; i < slots.size(); ++i) {
    const Int128 high = measure.carries[slots[i]] - (out.integers[i] < 0 ? 1 : 0);
    if (high != static_cast<int64_t>(high)) {
      throw Error(ErrorCode::Overflow, "a sum is too large for a 128-bit integer",
                  "Sum the values as DOUBLE, or scale them down.");
    }
    out.high.push_back(static_cast<int64_t>(high));
  }
}

void States::take(size_t position, std::span<const Slot> slots, MeasureColumn& out) {
  const Measure& measure = measures_[position];
  const MeasureKind kind = measure.spec.kind;
  const auto fill = [&](auto& array, auto value_of) {
    array.resize(slots.size());
    std::ranges::transform(slots, array.begin(), value_of);
  };
  const auto cell = [cells = cells_.data(), stride = stride_, offset = measure.cell](Slot slot) {
    return cells[(slot * stride) + offset];
  };
  out.high.clear();
  if (has_summary(kind)) {
    fill(out.summaries, [&](Slot slot) {
      std::unique_ptr<Summary> summary(measure.summaries.empty() ? nullptr
                                                                 : std::exchange(measure.summaries[slot], nullptr));
      if (summary) summary->settle();
      return summary;
    });
  } else if (kind == MeasureKind::Nulls) {
    fill(out.integers, [&](Slot slot) { return measure.nulls.empty() ? 0 : measure.nulls[slot]; });
  } else if (kind == MeasureKind::FloatSum) {
    fill(out.floats, [&](Slot slot) { return std::bit_cast<double>(cell(slot)); });
  } else if (kind == MeasureKind::Min || kind == MeasureKind::Max) {
    fill(out.integers, [&, mask = extreme_mask(kind)](Slot slot) { return cell(slot) ^ mask; });
  } else {
    fill(out.integers, cell);
    take_high_halves(measure, slots, out);
  }
}

void States::clear() {
  std::fill_n(cells_.data(), cells_.size(), 0);
  for (const Measure& measure : measures_) {
    std::fill_n(measure.nulls.data(), measure.nulls.size(), 0);
    std::fill_n(measure.carries.data(), measure.carries.size(), 0);
  }
  summary_bytes_ = 0;
}

}  // namespace galena
