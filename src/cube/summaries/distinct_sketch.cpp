#include "cube/summaries/distinct_sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "cube/hash.h"

namespace galena {
namespace {

constexpr unsigned kIndexBits = 14;
constexpr size_t kRegisters = size_t{1} << kIndexBits;
constexpr unsigned kMaxRank = 64 - kIndexBits + 1;
constexpr size_t kMaxSparse = kRegisters / sizeof(uint32_t);

// A sparse entry is the top 26 bits of a hash, then the rank that the hash gives its register.
constexpr unsigned kRankBits = 6;
constexpr uint32_t kRankMask = (1U << kRankBits) - 1;

uint32_t to_entry(uint64_t hash) {
  const unsigned rank = std::min<unsigned>(std::countl_zero(hash << kIndexBits) + 1, kMaxRank);
  return (static_cast<uint32_t>(hash >> 32) & ~kRankMask) | rank;
}

/// Linear counting: corrects for the hashes that share an entry.
double estimate_sparse(size_t entries) {
  constexpr auto kCells = static_cast<double>(uint64_t{1} << (32 - kRankBits));
  return -kCells * std::log1p(-static_cast<double>(entries) / kCells);
}

/// Ertl's improved estimator, which needs no table of biases. Its term for full registers matters only near 2^64
/// values, and is left out.
double estimate_dense(const std::vector<uint8_t>& registers) {
  std::array<uint32_t, 256> counts{};
  for (const uint8_t rank : registers) ++counts[rank];
  double sum = 0;
  for (unsigned rank = kMaxRank; rank >= 1; --rank) sum = (sum + counts[rank]) / 2;

  // sigma(x) = x + the sum over k >= 1 of x^(2^k) * 2^(k-1), for the share x of empty registers.
  constexpr auto kSize = static_cast<double>(kRegisters);
  double power = counts[0] / kSize;
  double sigma = power;
  for (int k = 1; k < 32; ++k) {
    power *= power;
    sigma += std::ldexp(power, k - 1);
  }
  return kSize * kSize / (2 * std::numbers::ln2 * (sum + (kSize * sigma)));
}

}  // namespace

uint64_t DistinctSketch::estimate() const {
  if (!registers_.empty()) return std::llround(estimate_dense(registers_));
  if (sparse_.compacted() && sparse_.ids().size() <= kMaxSparse) {
    return std::llround(estimate_sparse(sparse_.ids().size()));
  }
  DistinctSketch copy = *this;
  copy.settle();
  return copy.estimate();
}

void DistinctSketch::raise_register(uint32_t entry) {
  uint8_t& rank = registers_[entry >> (32 - kIndexBits)];
  rank = std::max<uint8_t>(rank, entry & kRankMask);
}

void DistinctSketch::make_dense() {
  registers_.resize(kRegisters);
  for (const uint32_t entry : sparse_.ids()) raise_register(entry);
  sparse_ = {};
}

void DistinctSketch::settle() {
  sparse_.compact();
  if (sparse_.ids().size() > kMaxSparse) make_dense();
}

void DistinctSketch::tidy() {
  if (!registers_.empty()) return make_dense();
  if (sparse_.worth_compacting()) settle();
}

void DistinctSketch::add(const MeasureInput& input, size_t row) {
  // The caller's hash may be weak in its top bits, or 0 for a common value.
  const uint32_t entry = to_entry(mix(mix(input.integers[row]) + 1));
  if (!registers_.empty()) return raise_register(entry);
  sparse_.add(entry);
  tidy();
}

void DistinctSketch::merge_registers(const uint8_t* registers) {
  make_dense();
  uint8_t* own = registers_.data();
  for (size_t i = 0; i < kRegisters; ++i) own[i] = std::max(own[i], registers[i]);
}

void DistinctSketch::merge(const Summary& other) {
  const auto& sketch = static_cast<const DistinctSketch&>(other);
  if (!sketch.registers_.empty()) return merge_registers(sketch.registers_.data());
  sparse_.add(sketch.sparse_);
  tidy();
}

void DistinctSketch::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  const uint64_t entries = reader.varint();
  if (entries == 0) return merge_registers(reinterpret_cast<const uint8_t*>(reader.take(kRegisters).data()));
  sparse_.add_stored(reader, entries);
  tidy();
}

void DistinctSketch::store(std::string& out) const {
  append_varint(out, sparse_.ids().size());
  sparse_.store(out);
  append_array<uint8_t>(out, registers_);
}

}  // namespace galena
