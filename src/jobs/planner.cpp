#include "jobs/planner.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace galena {
namespace {

/// What each candidate's queries cost under the cuboids kept so far.
class Costs {
 public:
  Costs(std::span<const Candidate> candidates, uint64_t source_rows)
      : candidates_(candidates), rows_read_(candidates.size(), source_rows), lacking_(width(candidates)) {
    for (const Candidate& candidate : candidates) lacking_.add(complement(candidate.columns));
  }

  double benefit_per_byte(size_t position) const {
    const Candidate& candidate = candidates_[position];
    double benefit = 0;
    for (const uint32_t served : served_by(candidate)) {
      const uint64_t saved = rows_read_[served] - std::min(rows_read_[served], candidate.rows);
      benefit += candidates_[served].weight * static_cast<double>(saved);
    }
    return benefit / static_cast<double>(std::max<uint64_t>(candidate.bytes, 1));
  }

  void keep(size_t position) {
    const Candidate& candidate = candidates_[position];
    for (const uint32_t served : served_by(candidate))
      rows_read_[served] = std::min(rows_read_[served], candidate.rows);
  }

 private:
  static size_t width(std::span<const Candidate> candidates) {
    size_t width = 0;
    for (const Candidate& candidate : candidates) {
      for (const uint32_t column : candidate.columns) width = std::max<size_t>(width, column + 1);
    }
    return width;
  }

  Columns complement(const Columns& columns) const {
    Columns others;
    for (uint32_t column = 0; column < lacking_.columns(); ++column) {
      if (!std::ranges::contains(columns, column)) others.push_back(column);
    }
    return others;
  }

  /// A cuboid serves those that lack every column that it lacks.
  std::vector<uint32_t> served_by(const Candidate& candidate) const {
    return lacking_.all_covering(complement(candidate.columns));
  }

  std::span<const Candidate> candidates_;
  std::vector<uint64_t> rows_read_;
  CoverIndex lacking_;
};

}  // namespace

std::vector<uint32_t> choose_cuboids(std::span<const Candidate> candidates, uint64_t source_rows,
                                     uint64_t budget_bytes) {
  Costs costs(candidates, source_rows);
  std::vector<uint32_t> kept;
  uint64_t bytes = 0;
  const auto keep = [&](uint32_t position) {
    costs.keep(position);
    kept.push_back(position);
    bytes += candidates[position].bytes;
  };
  for (uint32_t position = 0; position < candidates.size(); ++position) {
    if (candidates[position].required) keep(position);
  }
  // Keeping a cuboid never raises another's benefit, so only the best entry needs to be worked out again.
  std::priority_queue<std::pair<double, uint32_t>> queue;
  for (uint32_t position = 0; position < candidates.size(); ++position) {
    if (!candidates[position].required) queue.emplace(costs.benefit_per_byte(position), position);
  }
  while (!queue.empty()) {
    const auto [last_benefit, position] = queue.top();
    queue.pop();
    if (bytes + candidates[position].bytes > budget_bytes) continue;
    const double benefit = costs.benefit_per_byte(position);
    if (benefit < last_benefit) {
      queue.emplace(benefit, position);
    } else {
      keep(position);
    }
  }
  return kept;
}

}  // namespace galena
