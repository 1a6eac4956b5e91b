#pragma once

#include <type_traits>

#include "core/error.h"
#include "cube/summaries/bytes_extreme.h"
#include "cube/summaries/distinct_set.h"
#include "cube/summaries/distinct_sketch.h"
#include "cube/summaries/moments.h"
#include "cube/summaries/quantile_sketch.h"
#include "cube/summaries/top_sketch.h"

namespace galena {

/// Calls `visit` with the std::type_identity of the class that keeps `kind`. Requires has_summary().
template <class Visit>
decltype(auto) visit_summary_class(MeasureKind kind, Visit visit) {
  switch (kind) {
    case MeasureKind::MinBytes:
    case MeasureKind::MaxBytes:
      return visit(std::type_identity<BytesExtreme>());
    case MeasureKind::Distinct:
      return visit(std::type_identity<DistinctSet>());
    case MeasureKind::Moments:
      return visit(std::type_identity<Moments>());
    case MeasureKind::CoMoments:
      return visit(std::type_identity<CoMoments>());
    case MeasureKind::ApproxDistinct:
      return visit(std::type_identity<DistinctSketch>());
    case MeasureKind::Quantiles:
      return visit(std::type_identity<QuantileSketch>());
    case MeasureKind::TopN:
      return visit(std::type_identity<TopSketch>());
    default:
      assertion_failed("a kind with a summary");
  }
}

}  // namespace galena
