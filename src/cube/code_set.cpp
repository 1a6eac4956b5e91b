#include "cube/code_set.h"

#include <algorithm>
#include <iterator>

#include "core/error.h"

namespace galena {

void CodeSet::append(Code first, Code end) {
  if (first >= end) return;
  if (ranges_.empty() || first > ranges_.back().end) {
    ranges_.push_back({first, end});
    return;
  }
  GALENA_ASSERT(first >= ranges_.back().first);
  ranges_.back().end = std::max(ranges_.back().end, end);
}

Code CodeSet::count() const {
  Code total = 0;
  for (const CodeRange& range : ranges_) total += range.end - range.first;
  return total;
}

CodeSet intersection(const CodeSet& left, const CodeSet& right) {
  CodeSet result;
  auto one = left.ranges_.begin();
  auto other = right.ranges_.begin();
  while (one != left.ranges_.end() && other != right.ranges_.end()) {
    result.append(std::max(one->first, other->first), std::min(one->end, other->end));
    ++(one->end < other->end ? one : other);
  }
  return result;
}

CodeSet set_union(const CodeSet& left, const CodeSet& right) {
  std::vector<CodeRange> all;
  std::ranges::merge(left.ranges_, right.ranges_, std::back_inserter(all), {}, &CodeRange::first, &CodeRange::first);
  CodeSet result;
  for (const CodeRange& range : all) result.append(range.first, range.end);
  return result;
}

}  // namespace galena
