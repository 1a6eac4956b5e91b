#pragma once

#include <cstdint>
#include <vector>

#include "cube/measure.h"
#include "cube/summaries/id_list.h"

namespace galena {

/// A HyperLogLog sketch with 2^14 registers, for ApproxDistinct. Its standard error is 0.81%. Up to 4,096 values it
/// keeps 26 bits of each hash instead, which is smaller and almost exact. The order of inputs and merges has no effect.
class DistinctSketch final : public Summary {
 public:
  uint64_t estimate() const;

  void add(const MeasureInput& input, size_t row);
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void settle() override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this) + sparse_.memory() + registers_.capacity(); }

 private:
  void raise_register(uint32_t entry);
  void merge_registers(const uint8_t* registers);
  void tidy();
  void make_dense();

  // One of the two is empty.
  IdList sparse_;
  std::vector<uint8_t> registers_;
};

}  // namespace galena
