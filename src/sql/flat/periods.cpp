#include "sql/flat/periods.h"

#include <format>

#include "duckdb/common/types/date.hpp"

namespace galena {

void check_segment_count(size_t segments, const ModelDef& model) {
  if (segments <= kMaxSegments) return;
  throw Error(ErrorCode::Limit,
              std::format("the model '{}' has rows in more than {} periods of a {}, which is the limit on segments",
                          model.name, kMaxSegments, to_string(model.partition->by)),
              "Partition it by a longer period, or leave out stray dates with `filter:`.");
}

DayRange period_from(int32_t first, Period period) {
  using duckdb::Date;
  const duckdb::date_t day(first);
  if (period == Period::Day || !Date::IsFinite(day)) return {first, int64_t{first} + 1};
  int64_t end = first;
  if (period == Period::Week) {
    end += 7;
  } else {
    const int32_t year = Date::ExtractYear(day);
    const int32_t month = Date::ExtractMonth(day);
    const int32_t months = period == Period::Month ? 1 : (period == Period::Quarter ? 3 : 12);
    for (int32_t next = month; next < month + months; ++next) end += Date::MonthDays(year, next);
  }
  return {first, std::min<int64_t>(end, duckdb::date_t::infinity().days)};
}

}  // namespace galena
