#include "sql/aggregates.h"

#include <algorithm>
#include <map>

#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/expression_binder.hpp"
#include "sql/value_codec.h"

namespace galena {
namespace {

using duckdb::BoundAggregateExpression;
using duckdb::Expression;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;

MeasureCall call_of(MeasureKind kind, const Expression& argument) {
  MeasureCall call{.spec = {.kind = kind}};
  call.arguments.push_back(argument.Copy());
  return call;
}

// The N of approx_top_k(x, N) or approx_top_sum(x, weight, N), if it is a constant that a sketch could serve.
std::optional<uint32_t> top_size(const BoundAggregateExpression& aggregate) {
  constexpr int64_t kLargest = 10'000;
  const duckdb::Value* size = constant_value(*aggregate.children.back());
  if (size == nullptr || size->IsNull()) return std::nullopt;
  const auto count = size->GetValue<int64_t>();
  return count > 0 && count <= kLargest ? std::optional<uint32_t>(count) : std::nullopt;
}

bool accepts(AggregateFamily family, const BoundAggregateExpression& aggregate) {
  if (family == AggregateFamily::CountRows) return true;
  const LogicalType& type = aggregate.children.front()->return_type;
  switch (family) {
    case AggregateFamily::Count:
      return true;
    case AggregateFamily::Sum:
    case AggregateFamily::Average:
      return is_exact(type) || type.id() == LogicalTypeId::DOUBLE;
    case AggregateFamily::Min:
    case AggregateFamily::Max:
      return aggregate.children.size() == 1;  // min(x, n) is a list
    case AggregateFamily::CountDistinct:      // the intervals in a list cannot be brought to one form
      return !type.IsNested() || !duckdb::ExpressionBinder::ContainsType(type, LogicalTypeId::INTERVAL);
    case AggregateFamily::ApproxQuantile:
      return type.IsNumeric() || type.id() == LogicalTypeId::DATE || type.id() == LogicalTypeId::TIMESTAMP;
    case AggregateFamily::ApproxTop:
      return top_size(aggregate).has_value();
    default:
      return true;
  }
}

// Quantiles are kept of a double: the number, or the microseconds since 1970.
Expr quantile_input(duckdb::ClientContext& context, Expr value) {
  if (!value->return_type.IsNumeric()) value = make_call(context, "epoch_us", expressions(std::move(value)));
  return make_cast(context, std::move(value), LogicalType::DOUBLE);
}

}  // namespace

std::optional<AggregateFamily> family_of(const BoundAggregateExpression& aggregate) {
  using enum AggregateFamily;
  static const std::map<std::string, AggregateFamily, std::less<>> families = {
      {"count_star", CountRows},
      {"count", Count},
      {"sum", Sum},
      {"count_if", Sum},
      {"countif", Sum},
      {"avg", Average},
      {"mean", Average},
      {"min", Min},
      {"max", Max},
      {"bool_and", Min},
      {"bool_or", Max},
      {"intersect_count", IntersectCount},
      {"var_samp", Variance},
      {"variance", Variance},
      {"var_pop", Variance},
      {"stddev", Variance},
      {"stddev_samp", Variance},
      {"stddev_pop", Variance},
      {"sem", Variance},
      {"corr", Covariance},
      {"covar_samp", Covariance},
      {"covar_pop", Covariance},
      {"approx_count_distinct", ApproxDistinct},
      {"approx_quantile", ApproxQuantile},
      {"approx_top_k", ApproxTop},
      {"approx_top_sum", ApproxTop},
  };
  const auto found = families.find(aggregate.function.name);
  if (found == families.end()) return std::nullopt;
  AggregateFamily family = found->second;
  if (family == Count && aggregate.children.empty()) family = CountRows;
  if (aggregate.IsDistinct()) {
    if (family == Count) {
      family = CountDistinct;
    } else if (family != Min && family != Max && family != ApproxDistinct) {
      return std::nullopt;
    }
  }
  return accepts(family, aggregate) ? std::optional(family) : std::nullopt;
}

MeasureCall measure_for(duckdb::ClientContext& context, const BoundAggregateExpression& aggregate,
                        AggregateFamily family) {
  if (family == AggregateFamily::CountRows && !aggregate.filter) return {};
  Expr first = family == AggregateFamily::CountRows ? make_constant(duckdb::Value::INTEGER(1))
                                                    : aggregate.children.front()->Copy();
  if (aggregate.filter) first = make_when(aggregate.filter->Copy(), std::move(first));
  const bool ordinals = has_ordinals(first->return_type);
  const auto with_second = [&](MeasureCall call) {
    call.arguments.push_back(aggregate.children[1]->Copy());
    return call;
  };
  switch (family) {
    case AggregateFamily::CountRows:
    case AggregateFamily::Count:
      return nulls_measure(*first);
    case AggregateFamily::Sum:
    case AggregateFamily::Average:
      return sum_measure(*first);
    case AggregateFamily::Min:
      return call_of(ordinals ? MeasureKind::Min : MeasureKind::MinBytes, *first);
    case AggregateFamily::Max:
      return call_of(ordinals ? MeasureKind::Max : MeasureKind::MaxBytes, *first);
    case AggregateFamily::CountDistinct:
    case AggregateFamily::IntersectCount:
      if (first->return_type.id() == LogicalTypeId::INTERVAL) {
        first = make_call(context, "normalized_interval", expressions(std::move(first)));
      }
      return call_of(MeasureKind::Distinct, without_widening(*first));
    case AggregateFamily::Variance:
      return call_of(MeasureKind::Moments, *first);
    case AggregateFamily::Covariance:
      return with_second(call_of(MeasureKind::CoMoments, *first));
    case AggregateFamily::ApproxDistinct:
      return call_of(MeasureKind::ApproxDistinct, without_widening(*first));
    case AggregateFamily::ApproxQuantile:
      return call_of(MeasureKind::Quantiles, *quantile_input(context, without_widening(*first).Copy()));
    case AggregateFamily::ApproxTop: {
      MeasureCall call = call_of(MeasureKind::TopN, *first);
      call.spec.parameter = *top_size(aggregate);
      return aggregate.children.size() == 3 ? with_second(std::move(call)) : std::move(call);
    }
  }
  std::unreachable();
}

MeasureCall sum_measure(const Expression& argument) {
  if (!is_exact(argument.return_type)) return call_of(MeasureKind::FloatSum, argument);
  // DuckDB widens small integers on their way into sum() and avg(). That changes no total.
  const Expression& inner = without_widening(argument);
  const bool same_scale = argument.return_type.IsIntegral();
  return call_of(MeasureKind::IntegerSum, same_scale ? inner : argument);
}

MeasureCall nulls_measure(const Expression& argument) {
  const Expression& inner = without_widening(argument);
  const auto* cast = as<duckdb::BoundCastExpression>(inner);
  if (cast != nullptr && cast->return_type.id() == LogicalTypeId::DOUBLE && cast->child->return_type.IsNumeric()) {
    return nulls_measure(*cast->child);
  }
  return call_of(MeasureKind::Nulls, inner);
}

bool needs_nulls(MeasureKind kind) {
  return kind == MeasureKind::IntegerSum || kind == MeasureKind::FloatSum || kind == MeasureKind::Min ||
         kind == MeasureKind::Max;
}

bool is_exact(const LogicalType& type) {
  return (type.IsIntegral() && type.id() != LogicalTypeId::UHUGEINT) || type.id() == LogicalTypeId::DECIMAL ||
         type.id() == LogicalTypeId::BOOLEAN;
}

std::string measure_key(const MeasureCall& measure, KeyWriter& keys) {
  std::string key;
  for (const Expr& argument : measure.arguments) key += (key.empty() ? "" : ";") + keys.key(*argument);
  return key;
}

}  // namespace galena
