#pragma once

#include <cstdint>
#include <memory>

#include "storage/file_store.h"

namespace galena {

/// One immutable sorted run of a cuboid's rows. Threads may share a reader without locking.
class PartReader {
 public:
  /// Checks the directory; each block is checked when first read. Throws Error(Corrupt), naming the file.
  PartReader(std::shared_ptr<const MappedFile> file, Extent extent);

  uint64_t rows() const;
};

}  // namespace galena
