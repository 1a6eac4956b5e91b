#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ids.h"

namespace galena {

/// Where one component of a key lies in the key's 64-bit words.
struct KeyField {
  uint32_t word = 0;
  uint32_t shift = 0;
  uint32_t bits = 0;

  Code get(uint64_t value) const { return static_cast<Code>((value >> shift) & ((uint64_t{1} << bits) - 1)); }
  /// Reads the field from, or ORs it into, its word of each key.
  void get(std::span<const uint64_t> words, Code* codes) const;
  void put(const Code* codes, std::span<uint64_t> words) const;
};

/// Packs components below `cardinalities` into as few words as keeps each whole, so that comparing words in turn orders
/// keys by their components. The low `spare_bits` of every word, at most 32, stay free.
struct KeyFields {
  KeyFields(std::span<const Code> cardinalities, uint32_t spare_bits);

  std::vector<KeyField> fields;
  size_t words = 1;
  size_t bits = 0;  // of all fields
};

}  // namespace galena
