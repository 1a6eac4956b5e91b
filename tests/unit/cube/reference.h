#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cube/cuboid_builder.h"
#include "cube/scan.h"

// A naive cube, to compare the kernels with.

namespace galena {

__extension__ using Int128 = __int128;

/// A flat row: its factors' ids, and the one number from which every measure's input is made.
struct FlatRow {
  std::vector<Code> ids;
  std::optional<Int128> value;
};

using Key = std::vector<Code>;
/// Each group's measures, as text.
using Answer = std::map<Key, std::vector<std::string>>;

/// Every kind, with Rows and Nulls first. The sketches are exact on the few values that their inputs are reduced to.
std::vector<MeasureSpec> all_measures();

/// Adds the rows as one batch. `cardinalities` is above every id in it.
void feed(CuboidBuilder& builder, std::span<const MeasureSpec> measures, std::span<const FlatRow> rows,
          std::span<const Code> cardinalities);

/// Groups the rows by `key_of`, leaving out those that it gives no key for.
Answer naive_answer(std::span<const FlatRow> rows, std::span<const MeasureSpec> measures,
                    const std::function<std::optional<Key>(const FlatRow&)>& key_of);

/// Fails the test if a key comes twice.
Answer to_answer(const Groups& groups, std::span<const MeasureSpec> measures);

/// Fails the test at the first group that differs.
void expect_equal(const Answer& actual, const Answer& expected);

/// The part's keys, in stored order.
std::vector<Key> keys_in(const PartReader& part);

}  // namespace galena
