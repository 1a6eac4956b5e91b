#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace galena {

/// Folds ASCII letters alone, as DuckDB does for names.
std::string lower_case(std::string_view text);
bool same_name(std::string_view left, std::string_view right);

/// Without the ASCII white space at either end.
std::string_view trimmed(std::string_view text);

std::string join_text(std::span<const std::string> pieces, std::string_view separator);

/// The parts of a dotted SQL name, without their quotes. There is at least one.
std::vector<std::string> split_name(std::string_view name);

/// Reads "500MB" or "1.5 GiB" as bytes; KB is 1000 and KiB is 1024. None unless it is a positive size with a unit.
std::optional<uint64_t> parse_size(std::string_view text);

}  // namespace galena
