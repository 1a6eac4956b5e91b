#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

// The pieces that every stored format is made of.

namespace galena {

static_assert(std::endian::native == std::endian::little, "stored numbers are read in place");

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit;
}
constexpr uint64_t round_up(uint64_t value, uint64_t unit) {
  return divide_up(value, unit) * unit;
}

/// XXH3.
uint64_t checksum(std::string_view bytes);

/// Throws Error(Corrupt), saying what is wrong with `file`.
[[noreturn]] void throw_corrupt(std::string_view file, std::string_view fault);

/// The last bytes of a part or dictionary.
struct Trailer {
  uint64_t checksum = 0;
  uint32_t version = 0;
  uint32_t magic = 0;
};

/// Appends a trailer whose checksum covers `out` from `first` on.
void append_trailer(std::string& out, size_t first, uint32_t magic);

/// Takes the trailer off `bytes` and returns its checksum. Throws Error(Corrupt) for another magic or version.
uint64_t remove_trailer(std::string_view& bytes, uint32_t magic, std::string_view file);

/// Reads a value at any alignment.
template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <class T>
void append_array(std::string& out, std::span<const T> values) {
  out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <class T>
void append_fixed(std::string& out, const T& value) {
  append_array(out, std::span(&value, 1));
}

/// LEB128.
inline void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

/// Reads what the append functions wrote. Throws Error(Corrupt), naming `file`, rather than read past the end.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::string_view file) : rest_(bytes), file_(file) {}

  std::string_view rest() const { return rest_; }

  void require(bool condition) const {
    if (!condition) throw_corrupt(file_, "it holds a malformed value");
  }

  /// The bytes of `count` values of `width` bytes each.
  std::string_view take(uint64_t count, size_t width = 1) {
    require(count <= rest_.size() / width);
    const std::string_view taken(rest_.data(), count * width);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T fixed() {
    return load<T>(take(sizeof(T)).data());
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64);
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }

 private:
  std::string_view rest_;
  std::string_view file_;
};

}  // namespace galena
