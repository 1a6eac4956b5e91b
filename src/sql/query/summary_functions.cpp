#include "sql/query/summary_functions.h"

#include <cmath>
#include <format>

#include "cube/summaries/bytes_extreme.h"
#include "cube/summaries/distinct_set.h"
#include "cube/summaries/distinct_sketch.h"
#include "cube/summaries/moments.h"
#include "cube/summaries/quantile_sketch.h"
#include "cube/summaries/top_sketch.h"
#include "duckdb/common/serializer/binary_deserializer.hpp"
#include "duckdb/common/serializer/binary_serializer.hpp"
#include "duckdb/common/serializer/memory_stream.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "sql/extra_aggregates.h"
#include "sql/query/total_functions.h"
#include "sql/value_codec.h"

namespace galena {
namespace {

using duckdb::LogicalType;
using duckdb::Value;
using duckdb::Vector;

// One argument's summaries, merged row by row.
class MergedSummaries {
 public:
  MergedSummaries(Vector& input, size_t rows, const MeasureSpec& spec)
      : spec_(spec), is_list_(input.GetType().id() == duckdb::LogicalTypeId::LIST) {
    if (is_list_) {
      input.ToUnifiedFormat(rows, lists_);
      duckdb::ListVector::GetEntry(input).ToUnifiedFormat(duckdb::ListVector::GetListSize(input), addresses_);
    } else {
      input.ToUnifiedFormat(rows, addresses_);
    }
  }

  /// Null over no input. Valid until the next call.
  const Summary* at(size_t row) {
    if (!is_list_) return one(row);
    const size_t index = lists_.sel->get_index(row);
    if (!lists_.validity.RowIsValid(index)) return nullptr;
    const auto list = duckdb::UnifiedVectorFormat::GetData<duckdb::list_entry_t>(lists_)[index];
    if (list.length == 1) return one(list.offset);
    merged_.reset();
    for (size_t item = list.offset; item < list.offset + list.length; ++item) {
      const Summary* summary = one(item);
      if (summary == nullptr) continue;
      if (!merged_) merged_ = make_summary(spec_);
      merged_->merge(*summary);
    }
    if (merged_) merged_->settle();
    return merged_.get();
  }

 private:
  const Summary* one(size_t row) const {
    const size_t index = addresses_.sel->get_index(row);
    if (!addresses_.validity.RowIsValid(index)) return nullptr;
    return reinterpret_cast<const Summary*>(duckdb::UnifiedVectorFormat::GetData<uint64_t>(addresses_)[index]);
  }

  MeasureSpec spec_;
  bool is_list_;
  duckdb::UnifiedVectorFormat lists_;
  duckdb::UnifiedVectorFormat addresses_;
  std::unique_ptr<Summary> merged_;
};

// Sets a row of the result from the merged summary of each argument.
using Finish = std::function<void(std::span<const Summary* const>, Vector& result, size_t row)>;

// For a function of one summary that is NULL over no input.
template <typename State, typename Set>
Finish from_one(Set set) {
  return [set = std::move(set)](std::span<const Summary* const> summaries, Vector& result, size_t row) {
    if (summaries[0] == nullptr) {
      duckdb::FlatVector::SetNull(result, row, true);
    } else {
      set(static_cast<const State&>(*summaries[0]), result, row);
    }
  };
}

void set_double(Vector& result, size_t row, std::optional<double> value) {
  if (value) duckdb::FlatVector::GetData<double>(result)[row] = *value;
  duckdb::FlatVector::SetNull(result, row, !value);
}

// What DuckDB does with infinite inputs depends on their order, so the source must answer.
double finite(double value) {
  if (!std::isfinite(value)) throw duckdb::OutOfRangeException("a stored variance is out of range");
  return value;
}

Finish variance(const std::string& name) {
  const bool of_sample = name != "var_pop" && name != "stddev_pop" && name != "sem";
  const bool root = name.starts_with("stddev") || name == "sem";
  return from_one<Moments>([=, of_mean = name == "sem"](const Moments& moments, Vector& result, size_t row) {
    const auto count = static_cast<double>(moments.count);
    if (of_sample && moments.count == 1) return set_double(result, row, std::nullopt);
    const double spread = finite(moments.squares) / (of_sample ? count - 1 : count) / (of_mean ? count : 1);
    set_double(result, row, root ? std::sqrt(spread) : spread);
  });
}

Finish covariance(const std::string& name) {
  return from_one<CoMoments>([name](const CoMoments& moments, Vector& result, size_t row) {
    const auto count = static_cast<double>(moments.count);
    const double products = finite(moments.products);
    if (name == "covar_pop") return set_double(result, row, products / count);
    if (name == "covar_samp") {
      return set_double(result, row, moments.count > 1 ? std::optional(products / (count - 1)) : std::nullopt);
    }
    const double spread = std::sqrt(finite(moments.squares_x) / count) * std::sqrt(finite(moments.squares_y) / count);
    set_double(result, row, spread != 0 ? products / count / spread : std::nan(""));
  });
}

// DuckDB moves approx_quantile's second argument into data that only its serializer shows.
duckdb::vector<float> fractions_of(const duckdb::BoundAggregateExpression& aggregate) {
  constexpr duckdb::field_id_t kFractionsField = 100;
  duckdb::MemoryStream stream;
  duckdb::BinarySerializer writer(stream);
  writer.Begin();
  aggregate.function.GetSerializeCallback()(writer, aggregate.bind_info.get(), aggregate.function);
  writer.End();
  stream.Rewind();
  duckdb::BinaryDeserializer reader(stream);
  reader.Begin();
  return reader.ReadProperty<duckdb::vector<float>>(kFractionsField, "quantiles");
}

// Undoes the mapping onto doubles of quantile_input().
Value quantile_value(double quantile, const LogicalType& type) {
  if (type.IsNumeric()) {
    // The largest values of a wide type round past its end.
    Value number = Value::DOUBLE(quantile);
    if (number.DefaultTryCastAs(type)) return number;
    return quantile < 0 ? Value::MinimumValue(type) : Value::MaximumValue(type);
  }
  return Value::TIMESTAMP(duckdb::timestamp_t(static_cast<int64_t>(quantile))).DefaultCastAs(type);
}

Finish quantiles(const duckdb::vector<float>& fractions) {
  return from_one<QuantileSketch>([fractions](const QuantileSketch& sketch, Vector& result, size_t row) {
    const bool is_list = result.GetType().id() == duckdb::LogicalTypeId::LIST;
    const LogicalType& type = is_list ? duckdb::ListType::GetChildType(result.GetType()) : result.GetType();
    duckdb::vector<Value> values;
    for (const float fraction : fractions) {
      const std::optional<double> quantile = sketch.quantile(fraction);
      if (!quantile) return duckdb::FlatVector::SetNull(result, row, true);
      values.push_back(quantile_value(*quantile, type));
    }
    result.SetValue(row, is_list ? Value::LIST(type, values) : values.front());
  });
}

Finish top_values(size_t count, bool with_totals) {
  return from_one<TopSketch>([=](const TopSketch& sketch, Vector& result, size_t row) {
    result.SetValue(row, top_list(sketch.top(count), result.GetType(), with_totals));
  });
}

void count_distinct(std::span<const Summary* const> summaries, Vector& result, size_t row) {
  std::vector<const DistinctSet*> sets;
  sets.reserve(summaries.size());
  for (const Summary* summary : summaries) sets.push_back(static_cast<const DistinctSet*>(summary));
  const uint64_t count = sets.size() == 1 && sets[0] ? sets[0]->count() : DistinctSet::intersection_count(sets);
  duckdb::FlatVector::GetData<int64_t>(result)[row] = static_cast<int64_t>(count);
}

void estimate_distinct(std::span<const Summary* const> summaries, Vector& result, size_t row) {
  const auto* sketch = static_cast<const DistinctSketch*>(summaries[0]);
  duckdb::FlatVector::GetData<int64_t>(result)[row] = sketch != nullptr ? static_cast<int64_t>(sketch->estimate()) : 0;
}

}  // namespace

LogicalType summary_type() {
  return LogicalType::UBIGINT;
}

Expr finish_summaries(const duckdb::BoundAggregateExpression& aggregate, const MeasureSpec& spec,
                      duckdb::vector<Expr> summaries) {
  // DuckDB merges calls that have equal names and arguments, so the name says all that sets this one apart.
  std::string name = aggregate.function.name;
  Finish finish;
  switch (spec.kind) {
    case MeasureKind::Distinct:
      finish = count_distinct;
      break;
    case MeasureKind::ApproxDistinct:
      finish = estimate_distinct;
      break;
    case MeasureKind::Moments:
      finish = variance(name);
      break;
    case MeasureKind::CoMoments:
      finish = covariance(name);
      break;
    case MeasureKind::Quantiles: {
      const duckdb::vector<float> fractions = fractions_of(aggregate);
      finish = quantiles(fractions);
      for (const float fraction : fractions) name += std::format(" {}", fraction);
      break;
    }
    case MeasureKind::TopN: {
      const auto count = constant_value(*aggregate.children.back())->GetValue<uint64_t>();
      finish = top_values(count, aggregate.children.size() == 3);
      name += std::format(" {}", count);
      break;
    }
    default:
      finish = from_one<BytesExtreme>([](const BytesExtreme& extreme, Vector& result, size_t row) {
        from_ordered_bytes(extreme.value(), result, row);
      });
  }
  const auto function = [spec, finish](duckdb::DataChunk& input, duckdb::ExpressionState&, Vector& result) {
    std::vector<MergedSummaries> arguments;
    arguments.reserve(input.ColumnCount());
    for (Vector& column : input.data) arguments.emplace_back(column, input.size(), spec);
    std::vector<const Summary*> merged(arguments.size());
    for (size_t row = 0; row < input.size(); ++row) {
      for (size_t at = 0; at < arguments.size(); ++at) merged[at] = arguments[at].at(row);
      finish(merged, result, row);
    }
    if (input.AllConstant()) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  };
  return private_call(name + aggregate.return_type.ToString(), aggregate.return_type, std::move(summaries), function);
}

}  // namespace galena
