#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "cube/measure.h"

namespace galena {

/// A weighted sample of the finite inputs, for Quantiles. A value at level h stands for 2^h inputs; a level that fills
/// is sorted and every second value moves up. Each level so adds at most n / kLevelSize to the error of a rank among
/// n inputs, whatever the data and the order of merges. Fewer than kLevelSize inputs are all kept.
class QuantileSketch final : public Summary {
 public:
  static constexpr size_t kLevelSize = 1024;

  /// The least value that `fraction` of the inputs do not exceed, as SQL's quantile_disc. It is always one of the
  /// inputs, and exact for 0 and 1. Empty if no input was finite.
  std::optional<double> quantile(double fraction) const;

  void add(const MeasureInput& input, size_t row);
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this) + heap_bytes_; }

 private:
  std::vector<double>& level(size_t height);
  /// Halves every full level.
  void compact();

  std::vector<std::vector<double>> levels_;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  uint64_t coin_ = 0;
  size_t heap_bytes_ = 0;
};

}  // namespace galena
