#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cube/measure.h"

namespace galena {

/// The heaviest values, for TopN: a weighted Misra-Gries summary with kCountersPerResult counters for each of the N.
///
/// It is exact while there are no more values than counters. Beyond that, with W the sum of all weights' magnitudes,
/// each value's weight is right to within W / (counters + 1), taking 0 for a value that was dropped. Without negative
/// weights it is never too high.
class TopSketch final : public Summary {
 public:
  static constexpr size_t kCountersPerResult = 50;

  struct Entry {
    std::string_view value;  // valid until the sketch changes
    double weight = 0;
  };

  explicit TopSketch(const MeasureSpec& spec) : capacity_(kCountersPerResult * spec.parameter) {}

  /// Up to `n` entries: the heaviest first, with NaN above all numbers, and ties by value.
  std::vector<Entry> top(size_t n) const;

  void add(const MeasureInput& input, size_t row);
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void settle() override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this) + heap_bytes_; }

 private:
  struct Counter {
    double weight = 0;  // all that came since the value was last dropped
    double credit = 0;  // the magnitudes of the same, less what settle() has charged
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void count(std::string_view value, Counter amount);

  size_t capacity_;
  std::unordered_map<std::string, Counter, Hash, std::equal_to<>> counters_;
  size_t heap_bytes_ = 0;
};

}  // namespace galena
