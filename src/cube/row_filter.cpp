#include "cube/row_filter.h"

#include <algorithm>
#include <bit>

#include "storage/simd_targets.h"

namespace galena {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

/// Requires first < end.
void set_bits(uint64_t* words, size_t first, size_t end) {
  const size_t last_word = (end - 1) / 64;
  uint64_t bits = kAllBits << (first % 64);
  for (size_t word = first / 64; word < last_word; ++word, bits = kAllBits) words[word] |= bits;
  words[last_word] |= bits & (kAllBits >> (63 - ((end - 1) % 64)));
}

/// Narrows [first, end) to the mask's first and last set bits. Returns false if there are none.
bool narrow(const RowMask& mask, size_t& first, size_t& end) {
  size_t low = first / 64;
  size_t high = (end - 1) / 64;
  while (low <= high && mask[low] == 0) ++low;
  if (low > high) return false;
  while (mask[high] == 0) --high;
  first = (low * 64) + std::countr_zero(mask[low]);
  end = (high * 64) + std::bit_width(mask[high]);
  return true;
}

GALENA_VECTORISED size_t count_bits(const RowMask& mask) {
  size_t count = 0;
  for (const uint64_t word : mask) count += std::popcount(word);
  return count;
}

/// Writes the positions of the set bits, and up to three more. Taking four at a time spares most unpredictable
/// branches.
GALENA_VECTORISED size_t list_bits(const RowMask& mask, size_t first, size_t end, uint16_t* out) {
  size_t count = 0;
  for (size_t base = first / 64 * 64; base < end; base += 64) {
    uint64_t word = mask[base / 64];
    uint16_t* next = out + count;
    count += std::popcount(word);
    do {
      for (int i = 0; i < 4; ++i, word &= word - 1) *next++ = base + std::countr_zero(word);
    } while (word != 0);
  }
  return count;
}

/// `offsets` are codes less the bitmap's first; those outside it wrap to large numbers and fail.
GALENA_VECTORISED void match_bitmap(std::span<const uint64_t> bitmap, const Code* offsets, size_t first, size_t end,
                                    RowMask& mask) {
  const size_t spare = (bitmap.size() - 1) * 64;
  for (size_t row = first; row < end;) {
    const size_t word = row / 64;
    uint64_t passed = 0;
    for (const size_t stop = std::min(end, (word + 1) * 64); row < stop; ++row) {
      const size_t bit = std::min<size_t>(offsets[row], spare);
      passed |= ((bitmap[bit / 64] >> (bit % 64)) & 1) << (row % 64);
    }
    mask[word] &= passed;
  }
}

}  // namespace

const std::vector<uint64_t>& RowFilter::bitmap(size_t filter) {
  bitmaps_.resize(filters_.size());
  std::vector<uint64_t>& words = bitmaps_[filter];
  if (!words.empty()) return words;
  const std::span<const CodeRange> ranges = filters_[filter].codes.ranges();
  const Code base = ranges.front().first;
  words.resize(divide_up(ranges.back().end - base, 64) + 1);  // the spare word is for codes outside
  for (const CodeRange& range : ranges) set_bits(words.data(), range.first - base, range.end - base);
  return words;
}

void RowFilter::match(size_t filter, const ColumnBlock& column, size_t first, size_t end, RowMask& mask) {
  const CodeSet& codes = filters_[filter].codes;
  const BlockEntry& entry = column.entry();
  const auto min = static_cast<Code>(entry.min);
  const Code max = min + entry.spread;

  std::array<PackedRange, kMaxPackedRanges> ranges;
  size_t count = 0;
  for (const CodeRange& range : codes.ranges_from(min)) {
    if (range.first > max) break;
    if (count == ranges.size()) {
      BlockBuffer<Code> offsets;
      unpack(column.packed(), entry.width, min - codes.ranges().front().first, first, end, offsets.data());
      return match_bitmap(bitmap(filter), offsets.data(), first, end, mask);
    }
    const Code low = std::max(range.first, min);
    ranges[count++] = {low - min, range.end - 1 - low};
  }
  match_packed(column.packed(), entry.width, {ranges.data(), count}, first, end, mask.data());
}

void RowFilter::match_runs(size_t filter, const ColumnBlock& column, RowMask& mask) {
  const std::span<const uint16_t> ends = column.run_ends();
  RowMask runs{};
  set_bits(runs.data(), 0, ends.size());
  match(filter, column, 0, ends.size(), runs);
  RowMask passed{};
  for (const size_t run : std::span(rows_.data(), list_bits(runs, 0, ends.size(), rows_.data()))) {
    set_bits(passed.data(), run == 0 ? 0 : ends[run - 1], ends[run]);
  }
  for (size_t word = 0; word < mask.size(); ++word) mask[word] &= passed[word];
}

std::optional<Selection> RowFilter::select(const PartReader& part, size_t block) {
  size_t first = 0;
  size_t end = part.rows_in(block);
  RowMask mask{};
  set_bits(mask.data(), first, end);
  // Run-length columns go first: they are cheap, and narrow the rows that the others must unpack.
  for (const bool runs : {true, false}) {
    for (size_t filter = 0; filter < filters_.size(); ++filter) {
      const auto& [position, codes] = filters_[filter];
      if ((part.entry(position, block).runs != 0) != runs) continue;
      const auto [min, max] = part.bounds(position, block);
      if (codes.contains_all(min, max)) continue;
      if (!codes.contains_any(min, max)) return std::nullopt;
      const ColumnBlock column = part.block(position, block);
      if (runs) {
        match_runs(filter, column, mask);
      } else {
        const auto [from, to] = column.rows_to_unpack(first, end);
        match(filter, column, from, to, mask);
      }
      if (!narrow(mask, first, end)) return std::nullopt;
    }
  }
  if (count_bits(mask) == end - first) return Selection::range(first, end);
  return Selection::list(rows_.data(), list_bits(mask, first, end, rows_.data()));
}

}  // namespace galena
