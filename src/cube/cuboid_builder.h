#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/ids.h"
#include "cube/measure.h"
#include "cube/memory.h"
#include "cube/scan.h"
#include "storage/file_store.h"

namespace galena {

/// One component of the grouping key for a batch of rows: small dense ids with no order. An id may stand for a fact
/// column's value, or for a combination of a lookup's columns.
struct FactorIds {
  const Code* ids = nullptr;
  Code cardinality = 0;  // above every id so far; may grow from batch to batch
};

/// How to get one column's final codes: `codes[id]` for the id of `factor`. Several columns may share a factor.
struct ColumnFromFactor {
  uint32_t factor = 0;
  std::span<const Code> codes;  // empty where the ids are the codes
  Code cardinality = 0;
};

struct WrittenPart {
  Code segment = 0;
  Extent extent;
  uint64_t rows = 0;
};

/// Groups rows into one cuboid, spilling to `store` past the budget, and writes it as sorted parts.
class CuboidBuilder {
 public:
  /// `measures` starts with Rows. `budget` and `store` must outlive the builder; builders may share them.
  /// `threads` is how many will feed it or write it.
  CuboidBuilder(size_t factors, std::vector<MeasureSpec> measures, MemoryBudget& budget, FileStore& store,
                unsigned threads);
  ~CuboidBuilder();

  /// Adds flat rows, with an input for each measure. Threads may call it at once.
  void add(size_t rows, std::span<const FactorIds> factors, std::span<const MeasureInput> inputs);

  /// Adds the rows of a larger cuboid with the same measures; the request's keys are the factors.
  void add(const ScanRequest& parent);

  /// Appends a part to `file` for each segment that has rows, sorted by `dimensions`, and frees the groups.
  /// Groups whose final codes are equal become one row.
  std::vector<WrittenPart> write(const ColumnFromFactor& segment, std::span<const ColumnFromFactor> dimensions,
                                 StagedFile& file);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace galena
