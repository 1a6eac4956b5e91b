#include "cube/state_columns.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/error.h"

namespace galena {
namespace {

uint32_t column_count(const MeasureSpec& spec) {
  return spec.kind == MeasureKind::IntegerSum ? 2 : 1;
}

/// A sum is stored as its low 64 bits, signed, and a carry: the multiples of 2^64 to add, modulo 2^128. The carry is 0
/// for any sum that fits 64 bits. It is the upper half plus this.
uint64_t sign_bit(int64_t low) {
  return static_cast<uint64_t>(low) >> 63;
}

constexpr std::array<Slot, kBlockRows> kAllSlots = [] {
  std::array<Slot, kBlockRows> slots{};
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}();

}  // namespace

void check_columns(const PartReader& part, std::span<const MeasureSpec> measures) {
  size_t column = part.dimensions();
  bool matches = true;
  for (const MeasureSpec& spec : measures) {
    const ColumnType type = has_summary(spec.kind) ? ColumnType::Bytes : ColumnType::Integers;
    matches = matches && column < part.columns() && part.type(column) == type;
    column += column_count(spec);
  }
  if (!matches || column != part.columns())
    throw_corrupt(part.file()->name(), "a part has other measures than its index");
}

StateReader::StateReader(std::span<const MeasureSpec> stored, std::span<const uint32_t> wanted)
    : inputs_(wanted.size()), rooms_(wanted.size()) {
  wanted_.reserve(wanted.size());
  for (const uint32_t position : wanted) {
    if (position == kUnread) {
      wanted_.push_back({.kind = MeasureKind::Rows});
      continue;
    }
    GALENA_ASSERT(position < stored.size());
    uint32_t column = 0;
    for (const MeasureSpec& earlier : stored.first(position)) column += column_count(earlier);
    wanted_.push_back({stored[position].kind, column});
    if (has_summary(stored[position].kind)) views_.emplace_back();
  }
}

BatchStates StateReader::read(const PartReader& part, size_t block, const Selection& selection) {
  const size_t count = selection.count;
  auto views = views_.begin();
  for (size_t i = 0; i < wanted_.size(); ++i) {
    MeasureInput& input = inputs_[i] = {};
    if (wanted_[i].column == kUnread) continue;
    const MeasureKind kind = wanted_[i].kind;
    const size_t column = part.dimensions() + wanted_[i].column;
    if (kind == MeasureKind::Nulls && part.all_zero(column)) continue;
    Room& room = rooms_[i];
    if (has_summary(kind)) {
      input.bytes = part.block(column, block).read(selection, *views++);
      for (size_t row = 0; row < count; ++row) room.valid[row] = input.bytes[row].empty() ? 0 : 1;
      input.valid = room.valid.data();
      continue;
    }
    input.integers = part.block(column, block).read(selection, room.integers);
    if (kind == MeasureKind::FloatSum) {
      for (size_t row = 0; row < count; ++row) room.floats[row] = std::bit_cast<double>(input.integers[row]);
      input.floats = room.floats.data();
    } else if (kind == MeasureKind::IntegerSum && !part.all_zero(column + 1)) {
      int64_t* high = part.block(column + 1, block).read(selection, room.high);
      for (size_t row = 0; row < count; ++row)
        high[row] = static_cast<int64_t>(high[row] - sign_bit(input.integers[row]));
      input.high = high;
    }
  }
  return {.inputs = inputs_, .file = &part.file()};
}

bool StateReader::can_total(const PartReader& part, size_t block) const {
  return std::ranges::all_of(wanted_, [&](const Wanted& wanted) {
    if (wanted.column == kUnread) return true;
    const size_t column = part.dimensions() + wanted.column;
    const bool sum = wanted.kind == MeasureKind::IntegerSum
                         ? part.all_zero(column + 1)
                         : wanted.kind == MeasureKind::Rows || wanted.kind == MeasureKind::Nulls;
    return sum && ColumnBlock::can_total(part.entry(column, block));
  });
}

BatchStates StateReader::read_totals(const PartReader& part, size_t block, const Selection& selection,
                                     std::span<const uint16_t> ends) {
  for (size_t i = 0; i < wanted_.size(); ++i) {
    inputs_[i] = {};
    const size_t column = part.dimensions() + wanted_[i].column;
    if (wanted_[i].column == kUnread || (wanted_[i].kind == MeasureKind::Nulls && part.all_zero(column))) continue;
    inputs_[i].integers = part.block(column, block).read_totals(selection, ends, rooms_[i].integers);
  }
  return {.inputs = inputs_, .file = &part.file()};
}

size_t StateReader::summary_bytes(const PartReader& part, size_t block) const {
  size_t bytes = 0;
  for (const Wanted& wanted : wanted_) {
    if (has_summary(wanted.kind)) bytes += part.entry(part.dimensions() + wanted.column, block).spread;
  }
  return bytes;
}

BlockEncoder::BlockEncoder(size_t dimensions, std::span<const MeasureSpec> measures, size_t rows)
    : dimensions_(dimensions), measures_(measures), states_(measures), codes_(dimensions) {
  states_.grow(rows);
}

void BlockEncoder::encode_summaries(Stripe& stripe) {
  std::string bytes;
  std::vector<uint64_t> ends;
  for (std::unique_ptr<Summary>& summary : column_.summaries) {
    if (summary) summary->store(bytes);
    summary.reset();
    ends.push_back(bytes.size());
  }
  stripe.add(ValuesView{.size = ends.size(), .bytes = bytes.data(), .ends = ends.data()});
}

void BlockEncoder::flush(size_t rows, Stripe& stripe) {
  stripe.begin_block(rows);
  for (size_t dimension = 0; dimension < dimensions_; ++dimension) {
    stripe.add(std::span<const Code>(codes(dimension), rows));
  }
  for (size_t measure = 0; measure < measures_.size(); ++measure) {
    const MeasureKind kind = measures_[measure].kind;
    if (states_.no_nulls(measure)) {
      stripe.add_zeros();
      continue;
    }
    states_.take(measure, std::span(kAllSlots).first(rows), column_);
    if (has_summary(kind)) {
      encode_summaries(stripe);
      continue;
    }
    if (kind == MeasureKind::FloatSum) {
      column_.integers.resize(rows);
      std::ranges::transform(column_.floats, column_.integers.begin(), std::bit_cast<int64_t, double>);
    }
    stripe.add(column_.integers);
    if (kind != MeasureKind::IntegerSum) continue;
    if (column_.high.empty()) {
      stripe.add_zeros();
      continue;
    }
    for (size_t row = 0; row < rows; ++row) {
      column_.high[row] = static_cast<int64_t>(column_.high[row] + sign_bit(column_.integers[row]));
    }
    stripe.add(column_.high);
  }
  states_.clear();
}

}  // namespace galena
