#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Text for people at a terminal.

namespace galena {

/// With escapes for control characters, marks that reorder text, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// How many columns printable text takes.
size_t display_width(std::string_view text);

std::string format_count(uint64_t count);                         // 1,234,567
std::string format_count(uint64_t count, std::string_view noun);  // 1 row; 2 indexes
std::string format_bytes(uint64_t bytes);                         // 12.3 MB
std::string format_duration(double seconds);                      // 0.21 ms; 3.4 s; 2 min 5 s

}  // namespace galena
