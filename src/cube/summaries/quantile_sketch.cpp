#include "cube/summaries/quantile_sketch.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "cube/hash.h"
#include "storage/bytes.h"

namespace galena {

std::optional<double> QuantileSketch::quantile(double fraction) const {
  if (levels_.empty()) return std::nullopt;
  if (fraction <= 0) return min_;
  if (fraction >= 1) return max_;
  std::vector<std::pair<double, uint64_t>> sample;
  uint64_t total = 0;
  for (size_t height = 0; height < levels_.size(); ++height) {
    for (const double value : levels_[height]) sample.emplace_back(value, uint64_t{1} << height);
    total += levels_[height].size() << height;
  }
  std::ranges::sort(sample);
  // Counted from the top, as DuckDB does, so that the two round alike.
  const auto size = static_cast<double>(total);
  const uint64_t rank = total - static_cast<uint64_t>(std::floor(size - (size * fraction)));
  uint64_t seen = 0;
  for (const auto& [value, weight] : sample) {
    seen += weight;
    if (seen >= rank) return value;
  }
  return max_;
}

std::vector<double>& QuantileSketch::level(size_t height) {
  if (height >= levels_.size()) levels_.resize(height + 1);
  return levels_[height];
}

void QuantileSketch::compact() {
  heap_bytes_ = 0;
  for (size_t height = 0; height < levels_.size(); ++height) {
    if (levels_[height].size() >= kLevelSize) {
      std::vector<double>& above = level(height + 1);
      std::vector<double>& values = levels_[height];
      hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
      // The bound holds for either half. Tossing for it makes the errors cancel, which leaves far less.
      coin_ = mix(coin_ + std::bit_cast<uint64_t>(values[values.size() / 2]) + 1);
      const size_t odd = values.size() % 2;
      for (size_t i = odd + (coin_ & 1); i < values.size(); i += 2) above.push_back(values[i]);
      values.resize(odd);
    }
    heap_bytes_ += sizeof(std::vector<double>) + (levels_[height].capacity() * sizeof(double));
  }
}

void QuantileSketch::add(const MeasureInput& input, size_t row) {
  const double value = input.floats[row];
  if (!std::isfinite(value)) return;
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
  std::vector<double>& values = level(0);
  const bool grows = values.size() == values.capacity();
  values.push_back(value);
  if (grows || values.size() >= kLevelSize) compact();
}

void QuantileSketch::merge(const Summary& other) {
  const auto& sketch = static_cast<const QuantileSketch&>(other);
  min_ = std::min(min_, sketch.min_);
  max_ = std::max(max_, sketch.max_);
  for (size_t height = 0; height < sketch.levels_.size(); ++height) {
    std::vector<double>& values = level(height);
    values.insert(values.end(), sketch.levels_[height].begin(), sketch.levels_[height].end());
  }
  compact();
}

void QuantileSketch::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  const auto note = [&](double value) {
    reader.require(std::isfinite(value));
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    return value;
  };
  const uint64_t heights = reader.varint();
  reader.require(heights < 64);
  if (heights > 1) {
    note(reader.fixed<double>());
    note(reader.fixed<double>());
  }
  for (size_t height = 0; height < heights; ++height) {
    std::vector<double>& values = level(height);
    for (uint64_t count = reader.varint(); count > 0; --count) values.push_back(note(reader.fixed<double>()));
  }
  compact();
}

void QuantileSketch::store(std::string& out) const {
  append_varint(out, levels_.size());
  if (levels_.size() > 1) {  // a single level still holds its extremes
    append_fixed(out, min_);
    append_fixed(out, max_);
  }
  for (const std::vector<double>& values : levels_) {
    append_varint(out, values.size());
    append_array<double>(out, values);
  }
}

}  // namespace galena
