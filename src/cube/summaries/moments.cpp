#include "cube/summaries/moments.h"

#include "storage/bytes.h"

namespace galena {
namespace {

/// How two sets of inputs weigh in their union.
struct Weights {
  Weights(uint64_t left, uint64_t right)
      : share(static_cast<double>(right) / static_cast<double>(left + right)),
        cross(static_cast<double>(left) * share) {}

  double share;  // of the right set
  double cross;  // of the product of two steps between the means; multiplied first, as it may be 0 and they huge
};

}  // namespace

void Moments::merge(const Summary& other) {
  const auto& right = static_cast<const Moments&>(other);
  if (right.count == 0) return;
  const Weights weights(count, right.count);
  const double step = right.mean - mean;
  count += right.count;
  mean += step * weights.share;
  squares += right.squares + (weights.cross * step * step);
}

void Moments::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  Moments stored;
  stored.count = reader.varint();
  for (double* field : {&stored.mean, &stored.squares}) *field = reader.fixed<double>();
  merge(stored);
}

void Moments::store(std::string& out) const {
  append_varint(out, count);
  for (const double field : {mean, squares}) append_fixed(out, field);
}

void CoMoments::merge(const Summary& other) {
  const auto& right = static_cast<const CoMoments&>(other);
  if (right.count == 0) return;
  const Weights weights(count, right.count);
  const double step_x = right.mean_x - mean_x;
  const double step_y = right.mean_y - mean_y;
  count += right.count;
  mean_x += step_x * weights.share;
  mean_y += step_y * weights.share;
  squares_x += right.squares_x + (weights.cross * step_x * step_x);
  squares_y += right.squares_y + (weights.cross * step_y * step_y);
  products += right.products + (weights.cross * step_x * step_y);
}

void CoMoments::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  CoMoments stored;
  stored.count = reader.varint();
  for (double* field : {&stored.mean_x, &stored.mean_y, &stored.squares_x, &stored.squares_y, &stored.products}) {
    *field = reader.fixed<double>();
  }
  merge(stored);
}

void CoMoments::store(std::string& out) const {
  append_varint(out, count);
  for (const double field : {mean_x, mean_y, squares_x, squares_y, products}) append_fixed(out, field);
}

}  // namespace galena
