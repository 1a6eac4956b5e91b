#include "jobs/intermediates.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace galena {
namespace {

// An intermediate has at most this share of the flat rows, and so few groups that they stay in the caches.
constexpr double kMaxShare = 1.0 / 32;
constexpr double kMaxGroups = 1 << 18;
constexpr size_t kMinChildren = 3;

}  // namespace

std::vector<Columns> choose_intermediates(std::span<const Columns> roots, const Dependencies& dependencies,
                                          std::optional<uint32_t> segment, uint64_t flat_rows) {
  const double limit = std::min(kMaxGroups, static_cast<double>(flat_rows) * kMaxShare);
  const auto fits = [&](Columns columns) {
    if (segment) columns.push_back(*segment);
    return dependencies.most_groups(columns) <= limit;
  };
  std::vector<Columns> waiting;
  std::ranges::copy_if(roots, std::back_inserter(waiting), fits);

  std::vector<Columns> chosen;
  while (!waiting.empty()) {
    Columns parent = waiting.back();
    size_t children = 0;
    // Each round takes the roots that the parent can supply, and adds the column that would bring the most others.
    for (bool grew = true; grew;) {
      std::vector<bool> supplied(dependencies.columns().size());
      for (const uint32_t column : dependencies.closure(parent)) supplied[column] = true;
      std::vector<double> votes(supplied.size());
      children += std::erase_if(waiting, [&](const Columns& root) {
        const auto missing = std::ranges::count_if(root, [&](uint32_t column) { return !supplied[column]; });
        for (const uint32_t column : root) {
          if (!supplied[column]) votes[column] += std::pow(static_cast<double>(missing), -4);
        }
        return missing == 0;
      });
      for (grew = false; !grew;) {
        const auto best = std::ranges::max_element(votes);
        if (best == votes.end() || std::exchange(*best, 0) == 0) break;
        parent.push_back(best - votes.begin());
        grew = fits(parent);
        if (!grew) parent.pop_back();
      }
    }
    if (children >= kMinChildren) chosen.push_back(std::move(parent));
  }
  return chosen;
}

}  // namespace galena
