#include "routing/request.h"

#include <algorithm>

namespace galena {

bool Need::possible() const {
  return kind == Kind::Any ? std::ranges::any_of(parts, &Need::possible) : std::ranges::all_of(parts, &Need::possible);
}

}  // namespace galena
