#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "routing/published.h"
#include "sql/query/dimension_finder.h"
#include "sql/query/rollup.h"
#include "sql/result.h"

namespace galena {

/// One build's way to answer a block. It points into the block.
struct BlockRoute {
  BlockRoute(duckdb::ClientContext& context, std::shared_ptr<const ModelMatch> model_match,
             std::shared_ptr<const PublishedBuild> published);

  std::shared_ptr<const ModelMatch> match;
  std::shared_ptr<const PublishedBuild> build;
  DimensionFinder dimensions;
  std::vector<const duckdb::Expression*> conjuncts;  // all that are still to be applied
  Rollup rollup;
  std::vector<const duckdb::Expression*> needed;  // what each of request.needs is for
  Request request;
  std::optional<IndexChoice> choice;
  double overhead = 0;  // of the work that is left after the scan, in rows
};

/// The cheapest route among all models and builds, or null if the source must answer. With `rejections`, it also
/// says why each other index lost.
std::unique_ptr<BlockRoute> route_block(duckdb::ClientContext& context, const Block& block, const StandIns& tables,
                                        const PublishedBuilds& builds, std::vector<Rejection>* rejections);

}  // namespace galena
