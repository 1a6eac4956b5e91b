#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace galena {

/// The candidate that `name` is most likely a slip for, ignoring case; none if no candidate is near.
std::optional<std::string> closest(std::string_view name, std::span<const std::string> candidates);

/// A remedy for an unknown `name`: "Did you mean 'x'?", or else the first few candidates to choose from.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

}  // namespace galena
