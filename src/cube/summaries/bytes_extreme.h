#pragma once

#include <string>
#include <string_view>

#include "cube/measure.h"

namespace galena {

/// The least or greatest byte string, for MinBytes and MaxBytes.
class BytesExtreme final : public Summary {
 public:
  explicit BytesExtreme(const MeasureSpec& spec) : greatest_(spec.kind == MeasureKind::MaxBytes) {}

  /// Empty over no input.
  std::string_view value() const { return value_; }

  void add(const MeasureInput& input, size_t row) { offer(input.bytes[row]); }
  void merge(const Summary& other) override;
  void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) override;
  void store(std::string& out) const override;
  size_t memory() const override { return sizeof(*this) + value_.capacity(); }

 private:
  void offer(std::string_view value) {
    if (seen_ && (greatest_ ? value <= value_ : value >= value_)) return;
    value_ = value;
    seen_ = true;
  }

  std::string value_;
  bool greatest_;
  bool seen_ = false;
};

}  // namespace galena
