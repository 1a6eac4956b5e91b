#include "sql/extra_aggregates.h"

#include <algorithm>
#include <unordered_map>

#include "duckdb.hpp"
#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/main/extension/extension_loader.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "sql/expression.h"
#include "sql/value_codec.h"

namespace galena {
namespace {

using duckdb::AggregateFunction;
using duckdb::AggregateInputData;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::Vector;

constexpr size_t kMaxIntersected = 64;  // one bit for each

// An aggregate whose state is a map from each distinct first argument to a number. A row with a NULL argument is
// skipped. `Rule` gives the number for each row, how two combine, and the result.
template <typename Rule>
struct MapAggregate {
  using Map = std::unordered_map<std::string, typename Rule::Number>;

  static Map*& state_at(duckdb::UnifiedVectorFormat& states, idx_t row) {
    return *reinterpret_cast<Map** const*>(states.data)[states.sel->get_index(row)];
  }

  static void add(Map*& map, std::string_view key, typename Rule::Number number) {
    if (map == nullptr) map = new Map();
    Rule::combine((*map)[std::string(key)], number);
  }

  // The signatures are DuckDB's.
  static void update(Vector inputs[], AggregateInputData&, idx_t, Vector& state_vector, idx_t count) {
    duckdb::UnifiedVectorFormat states;
    duckdb::UnifiedVectorFormat keys;
    state_vector.ToUnifiedFormat(count, states);
    inputs[0].ToUnifiedFormat(count, keys);
    Values bytes;
    to_ordered_bytes(inputs[0], count, bytes);
    const auto numbers = Rule::numbers(inputs[1], inputs[2], count);
    for (idx_t row = 0; row < count; ++row) {
      if (numbers[row] && keys.validity.RowIsValid(keys.sel->get_index(row))) {
        add(state_at(states, row), bytes[row], *numbers[row]);
      }
    }
  }

  static void combine(Vector& source_vector, Vector& target_vector, AggregateInputData&, idx_t count) {
    duckdb::UnifiedVectorFormat sources;
    duckdb::UnifiedVectorFormat targets;
    source_vector.ToUnifiedFormat(count, sources);
    target_vector.ToUnifiedFormat(count, targets);
    for (idx_t row = 0; row < count; ++row) {
      if (const Map* source = state_at(sources, row)) {
        for (const auto& [key, number] : *source) add(state_at(targets, row), key, number);
      }
    }
  }

  static void finalize(Vector& state_vector, AggregateInputData& input, Vector& result, idx_t count, idx_t offset) {
    duckdb::UnifiedVectorFormat states;
    state_vector.ToUnifiedFormat(count, states);
    const size_t size = input.bind_data->Cast<Size>().size;
    for (idx_t row = 0; row < count; ++row) {
      result.SetValue(offset + row, Rule::result(state_at(states, row), size, result.GetType()));
    }
  }

  static void destroy(Vector& state_vector, AggregateInputData&, idx_t count) {
    duckdb::UnifiedVectorFormat states;
    state_vector.ToUnifiedFormat(count, states);
    for (idx_t row = 0; row < count; ++row) delete state_at(states, row);
  }

  struct Size final : duckdb::FunctionData {
    explicit Size(size_t value) : size(value) {}
    duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<Size>(size); }
    bool Equals(const FunctionData& other) const override { return size == other.Cast<Size>().size; }
    size_t size;
  };

  static duckdb::unique_ptr<duckdb::FunctionData> bind(duckdb::ClientContext& context, AggregateFunction& function,
                                                       duckdb::vector<Expr>& arguments) {
    if (!arguments[2]->IsFoldable()) {
      throw duckdb::BinderException("the last argument of %s must be a constant", function.name);
    }
    function.arguments[0] = arguments[0]->return_type;
    return duckdb::make_uniq<Size>(Rule::bind(context, function, arguments));
  }

  static AggregateFunction function(const std::string& name, const duckdb::vector<LogicalType>& arguments) {
    return {name,
            arguments,
            LogicalType::BIGINT,
            [](const AggregateFunction&) -> idx_t { return sizeof(Map*); },
            [](const AggregateFunction&, duckdb::data_ptr_t state) { *reinterpret_cast<Map**>(state) = nullptr; },
            update,
            combine,
            finalize,
            duckdb::FunctionNullHandling::SPECIAL_HANDLING,
            nullptr,
            bind,
            destroy};
  }
};

struct IntersectCount {
  using Number = uint64_t;  // a bit for each listed value

  static void combine(Number& into, Number seen) { into |= seen; }

  static size_t bind(duckdb::ClientContext& context, AggregateFunction& function, duckdb::vector<Expr>& arguments) {
    const duckdb::Value list = duckdb::ExpressionExecutor::EvaluateScalar(context, *arguments[2]);
    const bool is_list = !list.IsNull() && list.type().id() == duckdb::LogicalTypeId::LIST;
    const size_t size = is_list ? duckdb::ListValue::GetChildren(list).size() : 0;
    if (size == 0 || size > kMaxIntersected) {
      throw duckdb::BinderException("intersect_count takes a list of 1 to %d values", kMaxIntersected);
    }
    // Text is read as the column's type, as a literal in a comparison would be.
    const LogicalType& listed = duckdb::ListType::GetChildType(list.type());
    const LogicalType& column = arguments[1]->return_type;
    function.arguments[1] =
        listed.id() == duckdb::LogicalTypeId::VARCHAR ? column : LogicalType::MaxLogicalType(context, column, listed);
    function.arguments[2] = LogicalType::LIST(function.arguments[1]);
    return size;
  }

  static std::vector<std::optional<Number>> numbers(Vector& column, Vector& lists, idx_t count) {
    std::vector<std::optional<Number>> seen(count);
    if (count == 0) return seen;
    const duckdb::Value list = lists.GetValue(0);
    duckdb::SelectionVector equal(count);
    Number bit = 1;
    for (const duckdb::Value& value : duckdb::ListValue::GetChildren(list)) {
      Vector constant(value);
      const idx_t matches = duckdb::VectorOperations::Equals(column, constant, nullptr, count, &equal, nullptr);
      for (idx_t match = 0; match < matches; ++match) seen[equal[match]] = seen[equal[match]].value_or(0) | bit;
      bit <<= 1U;
    }
    return seen;
  }

  static duckdb::Value result(const std::unordered_map<std::string, Number>* ids, size_t size, const LogicalType&) {
    if (ids == nullptr) return duckdb::Value::BIGINT(0);
    const Number all = ~Number{0} >> (kMaxIntersected - size);
    return duckdb::Value::BIGINT(std::ranges::count_if(*ids, [&](const auto& id) { return id.second == all; }));
  }
};

struct TopSum {
  using Number = double;

  static void combine(Number& into, Number weight) { into += weight; }

  static size_t bind(duckdb::ClientContext& context, AggregateFunction& function, duckdb::vector<Expr>& arguments) {
    const duckdb::Value size = duckdb::ExpressionExecutor::EvaluateScalar(context, *arguments[2]);
    if (size.IsNull() || size.GetValue<int64_t>() < 1) throw duckdb::BinderException("approx_top_sum needs n above 0");
    function.SetReturnType(
        LogicalType::LIST(LogicalType::STRUCT({{"value", function.arguments[0]}, {"total", LogicalType::DOUBLE}})));
    return size.GetValue<uint64_t>();
  }

  static std::vector<std::optional<Number>> numbers(Vector& weights, Vector& /*size*/, idx_t count) {
    duckdb::UnifiedVectorFormat format;
    weights.ToUnifiedFormat(count, format);
    std::vector<std::optional<Number>> numbers(count);
    for (idx_t row = 0; row < count; ++row) {
      const idx_t at = format.sel->get_index(row);
      if (format.validity.RowIsValid(at)) numbers[row] = duckdb::UnifiedVectorFormat::GetData<double>(format)[at];
    }
    return numbers;
  }

  static duckdb::Value result(const std::unordered_map<std::string, Number>* totals, size_t size,
                              const LogicalType& type) {
    if (totals == nullptr) return duckdb::Value(type);
    std::vector<TopSketch::Entry> entries;
    for (const auto& [value, total] : *totals) entries.push_back({.value = value, .weight = total});
    const auto last = entries.begin() + static_cast<ptrdiff_t>(std::min(size, entries.size()));
    std::ranges::partial_sort(entries, last, [](const TopSketch::Entry& left, const TopSketch::Entry& right) {
      if (duckdb::Equals::Operation(left.weight, right.weight)) return left.value < right.value;
      return duckdb::GreaterThan::Operation(left.weight, right.weight);
    });
    return top_list({entries.begin(), last}, type, true);
  }
};

}  // namespace

duckdb::Value top_list(std::span<const TopSketch::Entry> entries, const LogicalType& type, bool with_totals) {
  const LogicalType& item = duckdb::ListType::GetChildType(type);
  Vector values(with_totals ? duckdb::StructType::GetChildType(item, 0) : item, std::max<size_t>(entries.size(), 1));
  duckdb::vector<duckdb::Value> items;
  for (size_t at = 0; at < entries.size(); ++at) {
    from_ordered_bytes(entries[at].value, values, at);
    duckdb::Value value = values.GetValue(at);
    items.push_back(with_totals ? duckdb::Value::STRUCT(item, {value, duckdb::Value::DOUBLE(entries[at].weight)})
                                : std::move(value));
  }
  return duckdb::Value::LIST(item, std::move(items));
}

void register_extra_aggregates(const Database& database) {
  duckdb::ExtensionLoader loader(*database.duckdb().instance, "galena");
  loader.RegisterFunction(MapAggregate<IntersectCount>::function(
      "intersect_count", {LogicalType::ANY, LogicalType::ANY, LogicalType::ANY}));
  loader.RegisterFunction(
      MapAggregate<TopSum>::function("approx_top_sum", {LogicalType::ANY, LogicalType::DOUBLE, LogicalType::BIGINT}));
}

}  // namespace galena
