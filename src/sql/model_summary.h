#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/records.h"
#include "model/definitions.h"

namespace galena {

/// One state that cuboids keep. A declared measure may need several: avg(x) is a sum and the NULLs of x.
struct StoredMeasure {
  MeasureSpec spec;
  std::string key;
  bool operator==(const StoredMeasure&) const = default;
};

/// A bound model, as layers that know nothing of DuckDB see it.
struct ModelSummary {
  const ModelDef* definition = nullptr;
  std::vector<size_t> tables;  // in ProjectDef::tables: the fact table, then one for each join
  /// Equal for two models only if, on the same files, their flat tables have the same rows in the same segments
  /// and equal keys mean equal expressions.
  std::string signature;
  std::string time_zone;                // in which expressions are evaluated; empty if none depends on it
  std::vector<std::string> dimensions;  // the key of each in ModelDef::dimensions
  std::vector<StoredMeasure> measures;  // no repeats; the first is Rows
};

}  // namespace galena
