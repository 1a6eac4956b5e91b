#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "cube/measure.h"
#include "cube/summaries/id_list.h"

namespace galena {

/// An exact set of 32-bit ids, for Distinct: a list while it is small, then a Roaring bitmap.
class DistinctSet final : public Summary {
 public:
  DistinctSet();
  ~DistinctSet() override;

  uint64_t count() const;
  /// How many ids are in all of `sets`. A null pointer is an empty set, and no sets give 0.
  static uint64_t intersection_count(std::span<const DistinctSet* const> sets);

  void add(const MeasureInput& input, size_t row) {
    list_.add(static_cast<uint32_t>(input.integers[row]));
    tidy();
  }
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void settle() override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this) + list_.memory() + large_memory_; }

 private:
  struct Large;

  void tidy() {
    if (large_ ? list_.ids().size() >= list_limit_ : list_.worth_compacting()) compact();
  }
  void compact();
  Large& large();
  void measure_large();
  bool settled() const;

  // The set is the union of the two.
  IdList list_;
  std::unique_ptr<Large> large_;
  uint32_t list_limit_ = 0;  // how many ids may wait to join `large_`
  uint32_t large_memory_ = 0;
};

}  // namespace galena
