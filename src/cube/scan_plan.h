#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "cube/scan.h"

namespace galena {

struct BlockRef {
  uint32_t part = 0;  // in ScanRequest::parts
  uint32_t block = 0;
};

/// The blocks that may hold a row that passes, found from the directories alone.
struct ScanPlan {
  /// Throws Error(Corrupt) if a part does not have the request's measures.
  explicit ScanPlan(const ScanRequest& request);

  /// The blocks of one of the tasks that take `size` blocks each.
  std::span<const BlockRef> task(size_t number, size_t size) const {
    return std::span(blocks).subspan(number * size, std::min(size, blocks.size() - (number * size)));
  }

  std::vector<BlockRef> blocks;
  std::vector<uint32_t> parts;  // those with a block
  ScanStats stats;
};

}  // namespace galena
