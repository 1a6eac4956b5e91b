#include "cube/key_fields.h"

#include <bit>

#include "storage/simd_targets.h"

namespace galena {
namespace {

GALENA_VECTORISED void get_all(KeyField field, std::span<const uint64_t> words, Code* codes) {
  for (size_t i = 0; i < words.size(); ++i) codes[i] = field.get(words[i]);
}

GALENA_VECTORISED void put_all(uint64_t shift, const Code* codes, std::span<uint64_t> words) {
  for (size_t i = 0; i < words.size(); ++i) words[i] |= uint64_t{codes[i]} << shift;
}

}  // namespace

void KeyField::get(std::span<const uint64_t> words, Code* codes) const {
  get_all(*this, words, codes);
}

void KeyField::put(const Code* codes, std::span<uint64_t> words) const {
  if (bits != 0) put_all(shift, codes, words);
}

KeyFields::KeyFields(std::span<const Code> cardinalities, uint32_t spare_bits) {
  fields.reserve(cardinalities.size());
  uint32_t used = spare_bits;
  for (const Code cardinality : cardinalities) {
    const uint32_t width = cardinality <= 1 ? 0 : std::bit_width(cardinality - 1);
    if (used + width > 64) {
      ++words;
      used = spare_bits;
    }
    const auto word = static_cast<uint32_t>(words - 1);
    for (KeyField& earlier : fields) {
      if (earlier.word == word && earlier.bits != 0) earlier.shift += width;
    }
    fields.push_back({.word = word, .shift = spare_bits, .bits = width});
    used += width;
    bits += width;
  }
}

}  // namespace galena
