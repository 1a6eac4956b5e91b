#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cube/scan.h"
#include "storage/part.h"

namespace galena {

/// A bit for each row of a block.
using RowMask = std::array<uint64_t, kBlockRows / 64>;

/// Finds the rows of a block that pass a scan's filters. For one thread at a time.
class RowFilter {
 public:
  /// `filters` must outlive it.
  explicit RowFilter(std::span<const ScanFilter> filters) : filters_(filters) {}

  /// Valid until the next call; empty if no row passes. Throws Error(Corrupt).
  std::optional<Selection> select(const PartReader& part, size_t block);

 private:
  /// Clears the bits of the packed values in [first, end) that the filter rejects.
  void match(size_t filter, const ColumnBlock& column, size_t first, size_t end, RowMask& mask);
  void match_runs(size_t filter, const ColumnBlock& column, RowMask& mask);
  /// A bit for each code from the filter's first on. Made at first need, since it may be large.
  const std::vector<uint64_t>& bitmap(size_t filter);

  std::span<const ScanFilter> filters_;
  std::vector<std::vector<uint64_t>> bitmaps_;
  BlockBuffer<uint16_t> rows_;
};

}  // namespace galena
