#include "model/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace galena {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool same_name(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string join_text(std::span<const std::string> pieces, std::string_view separator) {
  std::string result;
  for (size_t index = 0; index < pieces.size(); ++index) {
    if (index != 0) result += separator;
    result += pieces[index];
  }
  return result;
}

std::vector<std::string> split_name(std::string_view name) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (size_t index = 0; index < name.size(); ++index) {
    if (quoted && name.substr(index).starts_with(R"("")")) {
      parts.back() += name[++index];
    } else if (name[index] == '"') {
      quoted = !quoted;
    } else if (name[index] == '.' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += name[index];
    }
  }
  return parts;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  static constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({
      {"b", 1},
      {"k", 1e3},
      {"kb", 1e3},
      {"kib", 0x1p10},
      {"m", 1e6},
      {"mb", 1e6},
      {"mib", 0x1p20},
      {"g", 1e9},
      {"gb", 1e9},
      {"gib", 0x1p30},
      {"t", 1e12},
      {"tb", 1e12},
      {"tib", 0x1p40},
  });
  text = trimmed(text);
  double number = 0;
  const auto [rest, failure] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (failure != std::errc()) return std::nullopt;
  for (const auto& [unit, factor] : kUnits) {
    const double bytes = number * factor;
    if (same_name(trimmed({rest, text.end()}), unit) && bytes >= 1 && bytes < 0x1p63)
      return static_cast<uint64_t>(bytes);
  }
  return std::nullopt;
}

}  // namespace galena
