#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "storage/bytes.h"

namespace galena {

/// A set of 32-bit numbers that is cheap to add to: they are appended, and sorted only now and then.
class IdList {
 public:
  /// With repeats, and in no order, unless compacted().
  std::span<const uint32_t> ids() const { return ids_; }
  bool compacted() const { return sorted_ == ids_.size(); }
  /// Whether enough has been appended to pay for compact().
  bool worth_compacting() const { return ids_.size() >= (2 * sorted_) + 32; }
  size_t memory() const { return ids_.capacity() * sizeof(uint32_t); }

  void add(uint32_t id) { ids_.push_back(id); }
  void add(const IdList& other);
  /// Adds `count` ids that store() wrote.
  void add_stored(ByteReader& reader, uint64_t count);

  /// Sorts the ids and drops repeats.
  void compact();
  /// Appends the gaps between the ids, but not their count. Requires compacted().
  void store(std::string& out) const;

 private:
  std::vector<uint32_t> ids_;
  size_t sorted_ = 0;  // how many ids compact() left
};

}  // namespace galena
