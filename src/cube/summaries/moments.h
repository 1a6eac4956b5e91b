#pragma once

#include <cstdint>

#include "cube/measure.h"

// Welford's update and Chan's merge: deviations are taken from the running mean, so nothing cancels and constant inputs
// give exactly 0. An input that is not finite makes the sums of deviations NaN.

namespace galena {

class Moments final : public Summary {
 public:
  uint64_t count = 0;
  double mean = 0;
  double squares = 0;  // the sum of squared deviations from the mean

  void add(const MeasureInput& input, size_t row) {
    const double value = input.floats[row];
    const double step = value - mean;
    mean += step / static_cast<double>(++count);
    squares += step * (value - mean);
  }
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this); }
};

/// x is MeasureInput::floats and y is second_floats.
class CoMoments final : public Summary {
 public:
  uint64_t count = 0;
  double mean_x = 0;
  double mean_y = 0;
  double squares_x = 0;
  double squares_y = 0;
  double products = 0;  // the sum of the products of the two deviations

  void add(const MeasureInput& input, size_t row) {
    const double x = input.floats[row];
    const double y = input.second_floats[row];
    const double step_x = x - mean_x;
    const double step_y = y - mean_y;
    const auto total = static_cast<double>(++count);
    mean_x += step_x / total;
    mean_y += step_y / total;
    squares_x += step_x * (x - mean_x);
    squares_y += step_y * (y - mean_y);
    products += step_x * (y - mean_y);
  }
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this); }
};

}  // namespace galena
