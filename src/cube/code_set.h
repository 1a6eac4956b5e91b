#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/ids.h"

namespace galena {

struct CodeRange {
  Code first = 0;
  Code end = 0;
  bool operator==(const CodeRange&) const = default;
};

/// A set of dictionary codes, as ascending ranges that neither touch nor are empty.
class CodeSet {
 public:
  /// Adds [first, end). Requires that `first` is not below the start of any range added before.
  void append(Code first, Code end);

  std::span<const CodeRange> ranges() const { return ranges_; }
  bool empty() const { return ranges_.empty(); }
  /// The number of codes.
  Code count() const;

  /// The ranges from the first one that ends after `code`.
  std::span<const CodeRange> ranges_from(Code code) const {
    return {std::ranges::upper_bound(ranges_, code, {}, &CodeRange::end), ranges_.end()};
  }
  /// Whether any code from `min` to `max` is in the set, and whether all are.
  bool contains_any(Code min, Code max) const {
    const std::span<const CodeRange> rest = ranges_from(min);
    return !rest.empty() && rest[0].first <= max;
  }
  bool contains_all(Code min, Code max) const {
    const std::span<const CodeRange> rest = ranges_from(max);
    return !rest.empty() && rest[0].first <= min;
  }

  friend CodeSet intersection(const CodeSet& left, const CodeSet& right);
  friend CodeSet set_union(const CodeSet& left, const CodeSet& right);

 private:
  std::vector<CodeRange> ranges_;
};

}  // namespace galena
