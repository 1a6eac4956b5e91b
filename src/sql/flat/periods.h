#pragma once

#include <cstddef>
#include <cstdint>

#include "catalog/records.h"
#include "model/definitions.h"

namespace galena {

inline constexpr size_t kMaxSegments = 20'000;

/// Throws Error(Limit) past kMaxSegments.
void check_segment_count(size_t segments, const ModelDef& model);

/// The period that starts on that day.
DayRange period_from(int32_t first, Period period);

}  // namespace galena
