#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "core/ids.h"
#include "cube/measure.h"

namespace galena {

class States;

/// The most rows that the kernels take at once. Their arrays then stay in the nearest caches.
constexpr size_t kBatchRows = 2048;

/// A group's place in a table.
using Slot = uint32_t;

/// One component of the grouping key for a batch of rows: small dense ids with no order. An id may stand for a fact
/// column's value, or for a combination of a lookup's columns.
struct FactorIds {
  const Code* ids = nullptr;
  Code cardinality = 0;  // above every id so far; may grow from batch to batch
};

/// What a batch of rows adds to the measures: flat rows' values, a part's stored states, or another table's states.
struct BatchStates {
  std::span<const MeasureInput> inputs;  // one for each measure, unless there is a donor

  /// Set if the inputs are stored states. Rows and Nulls then have counts in `integers` (if null, 1 and 0), and
  /// summaries have what they stored in `bytes`.
  const std::shared_ptr<const MappedFile>* file = nullptr;

  States* donor = nullptr;  // its summaries are moved out
  const Slot* donor_slots = nullptr;
};

/// Up to kBatchRows rows on their way into groups. It owns nothing.
struct Batch {
  size_t rows = 0;
  std::span<const FactorIds> keys;
  BatchStates states;
};

/// Uninitialised room for some of a kind of buffer.
template <class Buffer>
class Buffers {
 public:
  explicit Buffers(size_t count) : buffers_(count == 0 ? nullptr : std::make_unique_for_overwrite<Buffer[]>(count)) {}
  Buffer& operator[](size_t index) const { return buffers_[index]; }

 private:
  std::unique_ptr<Buffer[]> buffers_;
};

template <class T>
using BatchBuffer = std::array<T, kBatchRows>;

}  // namespace galena
