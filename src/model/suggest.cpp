#include "model/suggest.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <vector>

#include "model/text.h"

namespace galena {
namespace {

/// Longer text is no slip of the hand, and comparing it would take quadratic time.
constexpr size_t kLongestName = 200;
constexpr size_t kChoicesShown = 20;

/// Edits of one letter, a swap of neighbours counting as one.
size_t distance(std::string_view left, std::string_view right) {
  std::vector<size_t> older(right.size() + 1);
  std::vector<size_t> previous(right.size() + 1);
  std::vector<size_t> row(right.size() + 1);
  std::ranges::iota(previous, 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(row);
  }
  return previous.back();
}

}  // namespace

std::optional<std::string> closest(std::string_view name, std::span<const std::string> candidates) {
  if (name.size() > kLongestName) return std::nullopt;
  const std::string wanted = lower_case(name);
  const size_t allowed = std::max<size_t>(1, wanted.size() / 3);
  std::optional<std::string> best;
  size_t least = allowed + 2;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    const std::string folded = lower_case(candidate);
    size_t edits = distance(wanted, folded);
    if (edits > allowed) {
      const bool shortened = wanted.size() >= 3 && (folded.starts_with(wanted) || folded.ends_with(wanted));
      if (!shortened) continue;
      edits = allowed + 1;
    }
    if (edits < least) {
      least = edits;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view name, std::span<const std::string> candidates) {
  if (const auto near = closest(name, candidates)) return std::format("Did you mean '{}'?", *near);
  if (candidates.empty()) return {};
  const size_t shown = std::min(candidates.size(), kChoicesShown);
  return std::format("Choose from: {}{}", join_text(candidates.first(shown), ", "),
                     shown < candidates.size() ? ", ..." : ".");
}

}  // namespace galena
