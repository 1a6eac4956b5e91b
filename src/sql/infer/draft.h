#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/definitions.h"
#include "sql/infer/links.h"
#include "sql/infer/profile.h"

namespace galena {

struct DraftJoin {
  JoinDef definition;
  uint64_t unmatched = 0;  // rows of the table that refers to it
};

struct DraftDimension {
  std::string sql;
  uint64_t distinct = 0;  // an estimate
  size_t relation = 0;    // 0 for the fact table, 1 + j for join j
};

/// Positions in ModelDraft::dimensions.
using DraftCuboid = std::vector<size_t>;

/// A model proposed from the data, with the figures behind it.
struct ModelDraft {
  size_t fact = 0;
  std::vector<DraftJoin> joins;
  std::vector<NamedSql> computed;
  std::optional<PartitionDef> partition;
  std::vector<DraftDimension> dimensions;
  std::vector<NamedSql> measures;
  std::vector<NamedSql> costly_measures;  // worth offering, but not by default
  std::vector<DraftCuboid> cuboids;
};

/// The fact table is the one from which links reach the most others. Requires at least one table.
ModelDraft draft_model(std::span<const TableProfile> tables, std::span<const Link> links);

/// A few cuboids that hold every dimension between them, each much smaller than the fact table where it can be.
/// `day` is the dimension that queries are likely to filter by; `relation_rows` is by DraftDimension::relation.
std::vector<DraftCuboid> draft_cuboids(std::span<const DraftDimension> dimensions, std::optional<size_t> day,
                                       std::span<const uint64_t> relation_rows);

}  // namespace galena
