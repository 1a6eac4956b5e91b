#include "cube/summaries/id_list.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <limits>

#include "core/error.h"

namespace galena {

void IdList::add(const IdList& other) {
  if (ids_.empty()) sorted_ = other.sorted_;
  ids_.insert(ids_.end(), other.ids_.begin(), other.ids_.end());
}

void IdList::add_stored(ByteReader& reader, uint64_t count) {
  reader.require(count <= reader.rest().size());
  const size_t start = ids_.size();
  ids_.resize(start + count);
  uint64_t least = 0;
  for (uint32_t& id : std::span(ids_).subspan(start)) {
    const uint64_t value = least + reader.varint();
    reader.require(value >= least && value <= std::numeric_limits<uint32_t>::max());
    id = static_cast<uint32_t>(value);
    least = value + 1;
  }
  if (start == 0) sorted_ = count;
}

void IdList::compact() {
  if (compacted()) return;
  hwy::VQSort(ids_.data(), ids_.size(), hwy::SortAscending());
  ids_.erase(std::ranges::unique(ids_).begin(), ids_.end());
  sorted_ = ids_.size();
}

void IdList::store(std::string& out) const {
  GALENA_ASSERT(compacted());
  uint32_t least = 0;
  for (const uint32_t id : ids_) {
    append_varint(out, id - least);
    least = id + 1;
  }
}

}  // namespace galena
