#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sql/infer/profile.h"

namespace galena {

/// A foreign key. `from` and `to` are positions among the tables; the columns of `to` are unique there.
struct Link {
  size_t from = 0;
  size_t to = 0;
  std::vector<std::pair<size_t, size_t>> columns;  // in `from` and in `to`
  bool named = true;                               // false if the data alone says which table the columns refer to
  uint64_t unmatched = 0;                          // rows of `from` with a NULL or no partner
};

/// Finds the foreign keys that names suggest and the data bears out. Throws Error(BadSource).
std::vector<Link> find_links(const Database& database, std::span<const TableProfile> tables);

}  // namespace galena
