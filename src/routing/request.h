#pragma once

#include <cstdint>
#include <vector>

// What a query asks of a build's cuboids. A dimension is a position in BuildRecord::dimensions.

namespace galena {

/// The ways in which a cuboid could supply a value. One value often has several: year(day) is a computed dimension
/// of its own and also follows from day.
struct Need {
  enum class Kind : uint8_t {
    Dimension,
    All,      // of `parts`; with none, always met
    Any,      // of `parts`; with none, never met
    Derived,  // as All, but at the price of joining a lookup afterwards
  };
  Kind kind = Kind::All;
  uint32_t dimension = 0;
  std::vector<Need> parts;

  /// Whether a cuboid with every dimension of the build would meet it.
  bool possible() const;
};

/// A guess at the share of a dimension's values that a query keeps.
struct FilterHint {
  uint32_t dimension = 0;
  double share = 1;
};

struct Request {
  std::vector<Need> needs;
  std::vector<FilterHint> filters;
};

}  // namespace galena
