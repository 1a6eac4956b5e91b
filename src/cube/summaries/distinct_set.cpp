#include "cube/summaries/distinct_set.h"

#include <roaring/roaring.h>

#include <algorithm>
#include <new>
#include <utility>

#include "core/error.h"

namespace galena {

/// From this many ids a set is a bitmap. Below it, Roaring's allocation for every 65,536 ids of range costs too much.
constexpr size_t kLargeCount = 4096;

struct FreeBitmap {
  void operator()(roaring_bitmap_t* bitmap) const { roaring_bitmap_free(bitmap); }
};
using RoaringPointer = std::unique_ptr<roaring_bitmap_t, FreeBitmap>;

namespace {

RoaringPointer own(roaring_bitmap_t* bitmap) {
  if (bitmap == nullptr) throw std::bad_alloc();
  return RoaringPointer(bitmap);
}

RoaringPointer to_bitmap(const IdList& list) {
  return own(roaring_bitmap_of_ptr(list.ids().size(), list.ids().data()));
}

size_t containers(const RoaringPointer& bitmap) {
  return static_cast<size_t>(bitmap->high_low_container.size);
}

}  // namespace

/// A bitmap in a part.
struct StoredBitmap {
  std::shared_ptr<const MappedFile> file;
  std::string_view bytes;
  uint64_t count = 0;

  RoaringPointer read() const {
    RoaringPointer bitmap(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()));
    const char* reason = nullptr;
    if (!bitmap || !roaring_bitmap_internal_validate(bitmap.get(), &reason) ||
        roaring_bitmap_get_cardinality(bitmap.get()) != count) {
      throw_corrupt(file->name(), "it holds a malformed bitmap");
    }
    return bitmap;
  }
};

/// Either `stored` or `bitmap`. A set that is just one stored bitmap is counted and stored again without being read.
struct DistinctSet::Large {
  StoredBitmap stored;
  RoaringPointer bitmap;
  bool lazy = false;  // the bitmap's counts await repair

  void unite(RoaringPointer other) {
    if (stored.file) bitmap = std::exchange(stored, {}).read();
    if (!bitmap) {
      bitmap = std::move(other);
      return;
    }
    // Setting bits beats merging arrays, but costs 8 KB a container: too much for a sparse set.
    constexpr size_t kDenseContainerBytes = 1024;
    const size_t bytes =
        roaring_bitmap_portable_size_in_bytes(bitmap.get()) + roaring_bitmap_portable_size_in_bytes(other.get());
    const bool dense = bytes >= kDenseContainerBytes * std::max(containers(bitmap), containers(other));
    roaring_bitmap_lazy_or_inplace(bitmap.get(), other.get(), dense);
    lazy = true;
  }

  /// Merges arrays as arrays, so that a build's many sets stay as small as they can be.
  void unite_compactly(RoaringPointer other) {
    if (lazy || !bitmap) return unite(std::move(other));
    roaring_bitmap_or_inplace(bitmap.get(), other.get());
  }

  RoaringPointer copy() const {
    if (stored.file) return stored.read();
    RoaringPointer result = own(roaring_bitmap_copy(bitmap.get()));
    if (lazy) roaring_bitmap_repair_after_lazy(result.get());
    return result;
  }

  uint64_t count() const { return stored.file ? stored.count : roaring_bitmap_get_cardinality(bitmap.get()); }
};

DistinctSet::DistinctSet() = default;
DistinctSet::~DistinctSet() = default;

DistinctSet::Large& DistinctSet::large() {
  if (!large_) large_ = std::make_unique<Large>();
  return *large_;
}

void DistinctSet::measure_large() {
  constexpr size_t kContainerOverhead = 80;
  const RoaringPointer& bitmap = large_->bitmap;
  const size_t bytes = bitmap ? roaring_bitmap_portable_size_in_bytes(bitmap.get()) : 0;
  large_memory_ = sizeof(Large) + bytes + (bytes / 2) + (bitmap ? containers(bitmap) * kContainerOverhead : 0);
  // Emptying the list rewrites the bitmap, so the list may grow in proportion.
  list_limit_ = std::max(kLargeCount, bytes / 4);
}

void DistinctSet::compact() {
  list_.compact();
  if (list_.ids().size() < (large_ ? 1 : kLargeCount)) return;
  large().unite_compactly(to_bitmap(list_));
  list_ = {};
  measure_large();
}

bool DistinctSet::settled() const {
  return large_ ? list_.ids().empty() && !large_->lazy : list_.compacted();
}

void DistinctSet::settle() {
  compact();
  if (!large_ || !large_->lazy) return;
  roaring_bitmap_repair_after_lazy(large_->bitmap.get());
  large_->lazy = false;
  measure_large();
}

uint64_t DistinctSet::count() const {
  if (settled()) return large_ ? large_->count() : list_.ids().size();
  DistinctSet copy;
  copy.merge(*this);
  copy.settle();
  return copy.count();
}

uint64_t DistinctSet::intersection_count(std::span<const DistinctSet* const> sets) {
  if (sets.empty() || std::ranges::contains(sets, nullptr)) return 0;
  RoaringPointer common;
  for (const DistinctSet* set : sets) {
    RoaringPointer ids = set->large_ ? set->large_->copy() : own(roaring_bitmap_create());
    roaring_bitmap_add_many(ids.get(), set->list_.ids().size(), set->list_.ids().data());
    if (common) roaring_bitmap_and_inplace(ids.get(), common.get());
    common = std::move(ids);
  }
  return roaring_bitmap_get_cardinality(common.get());
}

void DistinctSet::merge(const Summary& other) {
  const auto& set = static_cast<const DistinctSet&>(other);
  if (set.large_) {
    if (!large_ && set.large_->stored.file) {
      large().stored = set.large_->stored;
    } else {
      large().unite(set.large_->copy());
    }
    measure_large();
  }
  list_.add(set.list_);
  tidy();
}

void DistinctSet::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  const uint64_t count = reader.varint();
  if (count < kLargeCount) {
    list_.add_stored(reader, count);
    tidy();
    return;
  }
  StoredBitmap stored{file, reader.rest(), count};
  if (large_) {
    large_->unite(stored.read());
  } else {
    large().stored = std::move(stored);
  }
  measure_large();
}

void DistinctSet::store(std::string& out) const {
  GALENA_ASSERT(settled());
  append_varint(out, count());
  if (!large_) return list_.store(out);
  if (large_->stored.file) {
    out.append(large_->stored.bytes);
    return;
  }
  const RoaringPointer smallest = large_->copy();
  roaring_bitmap_run_optimize(smallest.get());
  const size_t start = out.size();
  out.resize(start + roaring_bitmap_portable_size_in_bytes(smallest.get()));
  roaring_bitmap_portable_serialize(smallest.get(), out.data() + start);
}

}  // namespace galena
