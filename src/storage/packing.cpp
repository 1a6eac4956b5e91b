#include "storage/packing.h"

#include <algorithm>
#include <array>

#include "storage/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "storage/packing.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace galena::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<uint32_t, kLanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr size_t kPeriod = 32 * kLanes;
constexpr size_t kStep = hn::MaxLanes(kTag);

HWY_INLINE Vector low_bits(unsigned width) {
  return hn::Set(kTag, static_cast<uint32_t>((uint64_t{1} << width) - 1));
}

/// Calls visit(index, values) for each vector of values, in no order. Every kPeriod values the layout starts again at
/// the bottom of a word, so kRepeats vectors that far apart share their shifts.
template <size_t kRepeats, class Visit>
HWY_INLINE void for_each_repeat(const char* packed, unsigned width, size_t first, size_t end, Visit visit) {
  const auto* words = reinterpret_cast<const uint32_t*>(packed);
  const Vector mask = low_bits(width);
  size_t bit = first / kLanes * width;
  for (size_t index = first / kLanes * kLanes; index < end; index += kLanes, bit += width) {
    const int shift = static_cast<int>(bit % 32);
    const auto visit_all = [&](auto value_at) HWY_ATTR {
      const uint32_t* word = words + (bit / 32 * kLanes);
      HWY_UNROLL(4)
      for (size_t repeat = 0; repeat < kRepeats; ++repeat, word += width * kLanes) {
        for (size_t lane = 0; lane < kLanes; lane += kStep) {
          visit(index + (repeat * kPeriod) + lane, hn::And(value_at(word + lane), mask));
        }
      }
    };
    const auto low = [&](const uint32_t* word) HWY_ATTR { return hn::ShiftRightSame(hn::LoadU(kTag, word), shift); };
    if (shift + width <= 32) {
      visit_all(low);
    } else {
      visit_all([&](const uint32_t* word) HWY_ATTR {
        return hn::Or(low(word), hn::ShiftLeftSame(hn::LoadU(kTag, word + kLanes), 32 - shift));
      });
    }
  }
}

template <class Visit>
HWY_INLINE void for_each_vector(const char* packed, unsigned width, size_t first, size_t end, Visit visit) {
  if (first == 0 && end == kFastestCount) {
    for_each_repeat<kFastestCount / kPeriod>(packed, width, 0, kPeriod, visit);
  } else {
    for_each_repeat<1>(packed, width, first, end, visit);
  }
}

void pack_values(std::span<const uint32_t> values, uint32_t base, unsigned width, char* out) {
  const size_t whole = values.size() / kLanes * kLanes;
  std::array<uint32_t, kLanes> tail{};
  tail.fill(base);
  std::ranges::copy(values.subspan(whole), tail.begin());
  const Vector mask = low_bits(width);
  const Vector bases = hn::Set(kTag, base);
  for (size_t lane = 0; lane < kLanes; lane += kStep) {
    uint32_t* word = reinterpret_cast<uint32_t*>(out) + lane;
    Vector pending = hn::Zero(kTag);
    int filled = 0;
    for (size_t index = 0; index < values.size(); index += kLanes) {
      const uint32_t* source = index < whole ? &values[index] : tail.data();
      const Vector value = hn::And(hn::Sub(hn::LoadU(kTag, source + lane), bases), mask);
      pending = hn::Or(pending, hn::ShiftLeftSame(value, filled));
      const int room = 32 - filled;
      filled += static_cast<int>(width);
      if (filled < 32) continue;
      hn::StoreU(pending, kTag, word);
      word += kLanes;
      filled -= 32;
      pending = filled == 0 ? hn::Zero(kTag) : hn::ShiftRightSame(value, room);
    }
    if (filled != 0) hn::StoreU(pending, kTag, word);
  }
}

void unpack_narrow(const char* packed, unsigned width, uint32_t base, size_t first, size_t end, uint32_t* out) {
  const Vector bases = hn::Set(kTag, base);
  for_each_vector(packed, width, first, end,
                  [&](size_t index, Vector values) HWY_ATTR { hn::StoreU(hn::Add(values, bases), kTag, out + index); });
}

void unpack_wide(const char* packed, unsigned width, int64_t base, size_t first, size_t end, int64_t* out) {
  const hn::Repartition<uint64_t, Tag> wide;
  const auto bases = hn::Set(wide, static_cast<uint64_t>(base));
  for_each_vector(packed, width, first, end, [&](size_t index, Vector values) HWY_ATTR {
    uint64_t* target = reinterpret_cast<uint64_t*>(out) + index;
    hn::StoreU(hn::Add(hn::PromoteLowerTo(wide, values), bases), wide, target);
    hn::StoreU(hn::Add(hn::PromoteUpperTo(wide, values), bases), wide, target + (kStep / 2));
  });
}

template <size_t kRanges>
HWY_INLINE void match_ranges(const char* packed, unsigned width, std::span<const PackedRange> ranges, size_t first,
                             size_t end, uint64_t* mask) {
  // Moving each range to the bottom of the signed numbers makes its test one subtraction and one comparison.
  constexpr uint32_t kSign = 0x80000000;
  const hn::RebindToSigned<Tag> signed_tag;
  std::array<PackedRange, kRanges> moved;
  for (size_t i = 0; i < kRanges; ++i) {
    const PackedRange& range = ranges[std::min(i, ranges.size() - 1)];
    moved[i] = {range.first ^ kSign, range.spread ^ kSign};
  }
  auto* bytes = reinterpret_cast<uint8_t*>(mask);
  for_each_vector(packed, width, first, end, [&](size_t index, Vector values) HWY_ATTR {
    auto outside = hn::SetMask(signed_tag, true);
    for (const PackedRange& range : moved) {
      outside = hn::And(outside, hn::Gt(hn::BitCast(signed_tag, hn::Sub(values, hn::Set(kTag, range.first))),
                                        hn::Set(signed_tag, static_cast<int32_t>(range.spread))));
    }
    bytes[index / 8] &= ~(hn::BitsFromMask(signed_tag, outside) << (kStep == kLanes ? 0 : index % 8));
  });
}

void match(const char* packed, unsigned width, std::span<const PackedRange> ranges, size_t first, size_t end,
           uint64_t* mask) {
  if (ranges.size() == 1) return match_ranges<1>(packed, width, ranges, first, end, mask);
  if (ranges.size() == 2) return match_ranges<2>(packed, width, ranges, first, end, mask);
  match_ranges<kMaxPackedRanges>(packed, width, ranges, first, end, mask);
}

void run_ends(std::span<const uint32_t> values, uint16_t* ends) {
  size_t index = 1;
  for (; index + 64 <= values.size(); index += 64) {
    uint64_t changes = 0;
    for (size_t lane = 0; lane < 64; lane += kStep) {
      const uint32_t* at = &values[index + lane];
      changes |= hn::BitsFromMask(kTag, hn::Ne(hn::LoadU(kTag, at), hn::LoadU(kTag, at - 1))) << lane;
    }
    for (; changes != 0; changes &= changes - 1) *ends++ = index + std::countr_zero(changes);
  }
  for (; index < values.size(); ++index) {
    if (values[index] != values[index - 1]) *ends++ = index;
  }
  *ends = values.size();
}

// The compiler vectorises the loops below for each target.

template <class T>
HWY_INLINE Bounds<T> bounds(std::span<const T> values) {
  T min = values[0];
  T max = values[0];
  for (const T value : values) {
    min = value < min ? value : min;
    max = value > max ? value : max;
  }
  return {min, max};
}

Bounds<uint32_t> narrow_bounds(std::span<const uint32_t> values) {
  return bounds(values);
}

Bounds<int64_t> wide_bounds(std::span<const int64_t> values) {
  return bounds(values);
}

size_t runs(std::span<const uint32_t> values) {
  uint32_t count = 1;
  for (size_t i = 1; i < values.size(); ++i) count += values[i] != values[i - 1] ? 1 : 0;
  return count;
}

}  // namespace galena::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace galena {

HWY_EXPORT(pack_values);
HWY_EXPORT(unpack_narrow);
HWY_EXPORT(unpack_wide);
HWY_EXPORT(match);
HWY_EXPORT(narrow_bounds);
HWY_EXPORT(wide_bounds);
HWY_EXPORT(runs);
HWY_EXPORT(run_ends);

void pack(std::span<const uint32_t> values, uint32_t base, unsigned width, char* out) {
  HWY_DYNAMIC_DISPATCH(pack_values)(values, base, width, out);
}

void unpack(const char* packed, unsigned width, uint32_t base, size_t first, size_t end, uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(unpack_narrow)(packed, width, base, first, end, out);
}

void unpack(const char* packed, unsigned width, int64_t base, size_t first, size_t end, int64_t* out) {
  HWY_DYNAMIC_DISPATCH(unpack_wide)(packed, width, base, first, end, out);
}

void match_packed(const char* packed, unsigned width, std::span<const PackedRange> ranges, size_t first, size_t end,
                  uint64_t* mask) {
  HWY_DYNAMIC_DISPATCH(match)(packed, width, ranges, first, end, mask);
}

Bounds<uint32_t> bounds_of(std::span<const uint32_t> values) {
  return HWY_DYNAMIC_DISPATCH(narrow_bounds)(values);
}

Bounds<int64_t> bounds_of(std::span<const int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(wide_bounds)(values);
}

size_t count_runs(std::span<const uint32_t> values) {
  return HWY_DYNAMIC_DISPATCH(runs)(values);
}

void find_run_ends(std::span<const uint32_t> values, uint16_t* ends) {
  HWY_DYNAMIC_DISPATCH(run_ends)(values, ends);
}

}  // namespace galena
#endif
