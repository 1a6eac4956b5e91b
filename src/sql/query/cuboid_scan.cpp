#include "sql/query/cuboid_scan.h"

#include <algorithm>

#include "sql/query/dictionary_vector.h"
#include "sql/value_codec.h"

namespace galena {
namespace {

using duckdb::FlatVector;
using duckdb::Vector;

constexpr uint32_t kRowsMeasure = 0;

// The scan's result, with its measures found by their position in the build.
class MeasureReader {
 public:
  MeasureReader(const Groups& groups, const ScanRequest& request) : groups_(groups), request_(request) {}

  Vector read(const MeasureInputColumn& input) const {
    Vector out(input.type, groups_.size);
    if (input.form == MeasureInputColumn::Form::Count) {
      for (size_t row = 0; row < groups_.size; ++row) FlatVector::GetData<int64_t>(out)[row] = count(input, row);
      return out;
    }
    fill(request_.stored[input.measure].kind, column(input.measure), out);
    for (size_t row = 0; input.nulls && row < groups_.size; ++row) {
      if (count(input, row) == 0) FlatVector::Validity(out).SetInvalid(row);
    }
    return out;
  }

 private:
  const MeasureColumn& column(uint32_t measure) const {
    return groups_
        .measures[static_cast<size_t>(std::ranges::find(request_.measures, measure) - request_.measures.begin())];
  }

  int64_t count(const MeasureInputColumn& input, size_t row) const {
    return column(kRowsMeasure).integers[row] - (input.nulls ? column(*input.nulls).integers[row] : 0);
  }

  void fill(MeasureKind kind, const MeasureColumn& states, Vector& out) const {
    if (has_summary(kind)) {
      std::ranges::transform(states.summaries, FlatVector::GetData<uint64_t>(out),
                             [](const auto& summary) { return reinterpret_cast<uint64_t>(summary.get()); });
    } else if (kind == MeasureKind::FloatSum) {
      std::ranges::copy(states.floats, FlatVector::GetData<double>(out));
    } else if (kind == MeasureKind::IntegerSum) {
      auto* sums = FlatVector::GetData<duckdb::hugeint_t>(out);
      for (size_t row = 0; row < groups_.size; ++row) {
        sums[row].lower = static_cast<uint64_t>(states.integers[row]);
        sums[row].upper = states.high.empty() ? states.integers[row] >> 63 : states.high[row];
      }
    } else {
      from_ordinals(states.integers, out);
    }
  }

  const Groups& groups_;
  const ScanRequest& request_;
};

}  // namespace

CuboidScan::CuboidScan(std::shared_ptr<const PublishedBuild> build, const IndexRecord& index)
    : build_(std::move(build)), index_(index) {}

uint32_t CuboidScan::position_of(uint32_t dimension) const {
  const auto found = std::ranges::find(index_.dimensions, dimension);
  GALENA_ASSERT(found != index_.dimensions.end());
  return static_cast<uint32_t>(found - index_.dimensions.begin());
}

void CuboidScan::restrict(uint32_t dimension, const CodeSet& codes) {
  if (codes.count() == build_->dictionary(dimension).size()) return;
  const uint32_t position = position_of(dimension);
  auto filter = std::ranges::find(filters_, position, &ScanFilter::column);
  if (filter == filters_.end()) {
    filter = filters_.insert(filter, {.column = position, .codes = codes});
  } else {
    filter->codes = intersection(filter->codes, codes);
  }
  if (filter->codes.empty()) keep_nothing();
}

CodeSet CuboidScan::codes_of(uint32_t dimension) const {
  const auto filter = std::ranges::find(filters_, position_of(dimension), &ScanFilter::column);
  return filter == filters_.end() ? every_code(build_->dictionary(dimension)) : filter->codes;
}

size_t CuboidScan::key_column(uint32_t dimension, const duckdb::LogicalType& type) {
  auto found = std::ranges::find_if(
      columns_, [&](const Column& column) { return column.dimension == dimension && !column.classes; });
  if (found == columns_.end()) found = columns_.insert(found, {.type = type, .dimension = dimension});
  return static_cast<size_t>(found - columns_.begin());
}

size_t CuboidScan::class_column(uint32_t dimension, const duckdb::LogicalType& type, CodeClasses classes) {
  columns_.push_back({.type = type, .dimension = dimension, .classes = std::move(classes)});
  return columns_.size() - 1;
}

size_t CuboidScan::measure_column(const MeasureInputColumn& input) {
  auto found = std::ranges::find(columns_, input, &Column::measure);
  if (found == columns_.end()) found = columns_.insert(found, {.type = input.type, .measure = input});
  return static_cast<size_t>(found - columns_.begin());
}

duckdb::vector<duckdb::LogicalType> CuboidScan::types() const {
  duckdb::vector<duckdb::LogicalType> types;
  for (const Column& column : columns_) types.push_back(column.type);
  return types;
}

ScanRequest CuboidScan::request() const {
  ScanRequest request{.parts = build_->open(index_).parts, .stored = build_->specs(), .filters = filters_};
  const auto read = [&](uint32_t measure) {
    if (!std::ranges::contains(request.measures, measure)) request.measures.push_back(measure);
  };
  for (const Column& column : columns_) {
    if (column.dimension) {
      ScanKey key{.column = position_of(*column.dimension),
                  .cardinality = build_->dictionary(*column.dimension).size()};
      if (column.classes) {
        key.cardinality = static_cast<Code>(column.classes->examples.size());
        key.map = column.classes->class_of;
      }
      request.keys.push_back(key);
      continue;
    }
    read(column.measure->form == MeasureInputColumn::Form::Count ? kRowsMeasure : column.measure->measure);
    if (column.measure->nulls) {
      read(kRowsMeasure);
      read(*column.measure->nulls);
    }
  }
  return request;
}

Frame CuboidScan::run(unsigned threads) {
  const ScanRequest scanned = request();
  if (!keeps_nothing_ && index_.rows != 0) groups_ = scan(scanned, threads);
  Frame frame{.rows = groups_.size};
  frame.columns.reserve(columns_.size());
  if (groups_.size == 0) {
    frame.rows = row_for_nothing_ ? 1 : 0;
    for (const Column& column : columns_) {
      const bool counts = column.measure && column.measure->form == MeasureInputColumn::Form::Count;
      frame.columns.push_back({.values = Vector(counts ? duckdb::Value::BIGINT(0) : duckdb::Value(column.type))});
    }
    return frame;
  }
  const MeasureReader measures(groups_, scanned);
  auto keys = groups_.keys.begin();
  for (const Column& column : columns_) {
    if (column.measure) {
      frame.columns.push_back({.values = measures.read(*column.measure)});
      continue;
    }
    std::vector<Code>& codes = *keys++;
    if (column.classes) {
      for (Code& code : codes) code = column.classes->examples[code];
    }
    FrameColumn decoded{.values = decode(build_->dictionary(*column.dimension), column.type, codes)};
    if (codes_in_order(column.type)) decoded.ranks = std::make_shared<const std::vector<Code>>(std::move(codes));
    frame.columns.push_back(std::move(decoded));
  }
  return frame;
}

std::vector<std::pair<PartRecord, ScanStats>> CuboidScan::plan() const {
  std::vector<std::pair<PartRecord, ScanStats>> reads;
  if (keeps_nothing_ || index_.rows == 0) return reads;
  const std::vector<ScanStats> stats = plan_scan(request());
  for (size_t part = 0; part < stats.size(); ++part) {
    if (stats[part].blocks != 0) reads.emplace_back(build_->open(index_).records[part], stats[part]);
  }
  return reads;
}

}  // namespace galena
