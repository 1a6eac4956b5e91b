#pragma once

#include <memory>
#include <vector>

#include "catalog/catalog.h"
#include "model/definitions.h"
#include "sql/database.h"
#include "sql/model_summary.h"
#include "sql/source/sources.h"

namespace galena {

struct BoundModel;

/// A model bound against one pinned state of its tables.
struct PinnedModel {
  std::shared_ptr<const BoundModel> bound;
  ModelSummary summary;
  std::vector<PinnedTable> tables;  // as summary.tables
};

/// What SQL can see of a project: an empty stand-in for each table, the views, and the models bound against them.
/// It follows the sources' schemas as they change. Threads may share it.
class Schema {
 public:
  /// The arguments must outlive it.
  Schema(const ProjectDef& project, Sources& sources, const Database& database);
  ~Schema();

  /// Pins the tables of the model at that position in ProjectDef::models, and binds it.
  /// Throws Error(BadModel) and Error(BadSource).
  PinnedModel pin_model(size_t model);
};

}  // namespace galena
