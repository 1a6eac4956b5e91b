#include "jobs/staged_build.h"

#include <algorithm>
#include <format>
#include <map>
#include <random>
#include <ranges>

#include "jobs/intermediates.h"
#include "jobs/job_memory.h"
#include "jobs/layers.h"
#include "sql/flat/periods.h"
#include "sql/flat/snapshot_writer.h"
#include "storage/dictionary.h"

namespace galena {
namespace {

// With this many roots, a pass that only counts each column's values is cheap beside what it may save.
constexpr size_t kManyRoots = 24;

std::string new_file_name() {
  std::random_device random;
  return std::format("{:08x}{:08x}{}", random(), random(), kBuildFileSuffix);
}

std::vector<Columns> pick(std::span<const Columns> cuboids, std::span<const size_t> positions) {
  std::vector<Columns> picked;
  for (const size_t position : positions) picked.push_back(cuboids[position]);
  return picked;
}

/// One run of stage_build().
class Pass {
 public:
  Pass(const JobContext& context, const PinnedModel& model, std::span<const Columns> cuboids, const BuildSteps& steps)
      : context_(context),
        model_(model),
        steps_(steps),
        memory_(context),
        wanted_(cuboids),
        request_{.model = model, .dimensions = wanted_.used},
        flat_(context.schema, request_, memory_.resident),
        dependencies_(flat_.columns()),
        cube_{.dependencies = dependencies_,
              .segment = flat_.segment(),
              .memory = memory_.resident,
              .store = context.store,
              .threads = context.threads} {
    for (const StoredMeasure& measure : model.summary.measures) cube_.measures.push_back(measure.spec);
    build_.record = {.model = model.summary.definition->name,
                     .signature = model.summary.signature,
                     .time_zone = model.summary.time_zone,
                     .file = new_file_name()};
    for (const PinnedTable& table : model.tables) build_.record.tables.push_back(*table);
    build_.file = context.store.create(build_.record.file);
  }

  StagedBuild run(std::span<const Columns> declared, std::span<const BuildRecord> earlier) {
    const auto snapshots = write_snapshots(context_.schema, model_, declared, *build_.file);
    seed_dictionaries(earlier);
    const std::vector<Columns> all = with_intermediates();
    const CubingOrder order = cubing_order(all, dependencies_);
    const auto scratch = all.size() > declared.size() ? context_.store.create_scratch() : nullptr;
    for (const Columns& columns : all) {
      cuboids_.push_back({columns, cuboids_.size() < declared.size() ? build_.file.get() : scratch.get()});
    }
    write_roots(pick(all, order.roots), order.roots);
    derive_layers(cube_, order, cuboids_, steps_.advance());
    cuboids_.resize(declared.size());
    record_indexes();
    for (size_t join = 0; join < snapshots.size(); ++join) build_.record.joins[join].snapshot = snapshots[join];
    return std::move(build_);
  }

 private:
  void seed_dictionaries(std::span<const BuildRecord> earlier) {
    const auto& measures = model_.summary.measures;
    for (size_t measure = 0; measure < measures.size(); ++measure) {
      if (measures[measure].spec.kind != MeasureKind::Distinct) continue;
      if (const auto dictionary = latest_dictionary(earlier, measures[measure].key)) {
        flat_.seed(measure, dictionary->values());
      }
    }
  }

  std::optional<Dictionary> latest_dictionary(std::span<const BuildRecord> earlier, const std::string& key) const {
    for (const BuildRecord& build : std::views::reverse(earlier)) {
      const auto measure =
          std::ranges::find_if(build.measures, [&](const auto& one) { return one.dictionary && one.key == key; });
      if (build.signature != model_.summary.signature || measure == build.measures.end()) continue;
      try {
        return Dictionary(context_.store.open(build.file), *measure->dictionary);
      } catch (const Error& error) {
        // The indexes that need a damaged dictionary are being replaced too.
        if (error.code() != ErrorCode::Corrupt) throw;
      }
    }
    return std::nullopt;
  }

  std::vector<Columns> with_intermediates() {
    std::vector<Columns> all = wanted_.cuboids;
    const std::vector<Columns> roots = pick(all, cubing_order(all, dependencies_).roots);
    if (roots.size() < kManyRoots) return all;
    steps_.begin(BuildStep::FlatTable, "count values");
    const uint64_t rows = flat_.count_values(steps_.advance());
    for (Columns& parent : choose_intermediates(roots, dependencies_, cube_.segment, rows))
      all.push_back(std::move(parent));
    return all;
  }

  void write_roots(std::span<const Columns> columns, std::span<const size_t> positions) {
    steps_.begin(BuildStep::FlatTable);
    Roots roots(cube_, columns);
    FlatTotals totals = flat_.scan([&] { return roots.make_consumer(); }, steps_.advance());
    build_.source_rows = totals.source_rows;
    build_.record.flat_rows = totals.flat_rows;
    build_.record.joins = std::move(totals.joins);
    build_.record.measures = std::move(totals.measures);

    steps_.begin(BuildStep::Dictionaries);
    write_dictionaries();

    steps_.begin(BuildStep::Cubing);
    for (size_t root = 0; root < positions.size(); ++root) {
      Cuboid& cuboid = cuboids_[positions[root]];
      cuboid.parts = roots.write(root, *cuboid.file);
      check_segment_count(cuboid.parts.size(), *model_.summary.definition);
      steps_.advance()(static_cast<double>(root + 1) / static_cast<double>(cuboids_.size()), 0);
    }
  }

  void write_dictionaries() {
    BuildRecord& record = build_.record;
    for (size_t measure = 0; measure < record.measures.size(); ++measure) {
      if (const auto bytes = flat_.take_measure_dictionary(measure)) {
        record.measures[measure].dictionary = build_.file->append(*bytes);
      }
    }
    flat_.sort_dictionaries();
    periods_ = flat_.periods();
    for (size_t column = 0; column < wanted_.used.size(); ++column) {
      record.dimensions.push_back({.key = model_.summary.dimensions[wanted_.used[column]],
                                   .name = model_.summary.definition->dimensions[wanted_.used[column]].sql,
                                   .dictionary = build_.file->append(flat_.take_dictionary(column)),
                                   .cardinality = flat_.columns()[column].cardinality});
    }
  }

  /// Every cuboid has one part for each period that has rows, in order.
  void record_indexes() {
    for (const WrittenPart& part : cuboids_[0].parts) build_.record.segments.push_back(periods_[part.segment]);
    if (!build_.record.segments.empty() && !build_.record.segments[0].days) check_day_format(context_.schema, model_);
    for (const Cuboid& cuboid : cuboids_) {
      GALENA_ASSERT(
          std::ranges::equal(cuboid.parts, cuboids_[0].parts, {}, &WrittenPart::segment, &WrittenPart::segment));
      IndexRecord index{static_cast<IndexId>(build_.record.indexes.size()), cuboid.columns, cuboid.rows()};
      for (const WrittenPart& part : cuboid.parts) {
        build_.parts.push_back({index.id, index.parts++, part.extent, part.rows});
        index.bytes += part.extent.size;
      }
      build_.record.indexes.push_back(std::move(index));
    }
  }

  const JobContext& context_;
  const PinnedModel& model_;
  const BuildSteps& steps_;
  JobMemory memory_;
  CompactCuboids wanted_;
  FlatRequest request_;
  FlatTable flat_;
  Dependencies dependencies_;
  CubeContext cube_;
  std::vector<Cuboid> cuboids_;  // those wanted, then any intermediates
  std::vector<SegmentRecord> periods_;
  StagedBuild build_;
};

}  // namespace

StagedBuild stage_build(const JobContext& context, const PinnedModel& model, std::span<const Columns> cuboids,
                        std::span<const BuildRecord> earlier, const BuildSteps& steps) {
  steps.begin(BuildStep::Lookups);
  return Pass(context, model, cuboids, steps).run(cuboids, earlier);
}

void keep_first_indexes(StagedBuild& build, size_t count, FileStore& store) {
  BuildRecord& record = build.record;
  if (count == record.indexes.size()) return;
  record.indexes.resize(count);
  std::erase_if(build.parts, [&](const PartRecord& part) { return std::to_underlying(part.index) >= count; });
  std::vector<Columns> cuboids;
  cuboids.reserve(count);
  for (const IndexRecord& index : record.indexes) cuboids.push_back(index.dimensions);
  const CompactCuboids compact(cuboids);
  for (size_t index = 0; index < count; ++index) record.indexes[index].dimensions = compact.cuboids[index];
  const std::vector<DimensionRecord> dimensions = std::exchange(record.dimensions, {});
  for (const uint32_t used : compact.used) record.dimensions.push_back(dimensions[used]);

  const auto from = build.file->map();
  record.file = new_file_name();
  build.file = store.create(record.file);
  std::map<uint64_t, Extent> moved;  // by old offset, since joins may share a snapshot
  const auto move = [&](Extent& extent) {
    const auto [entry, is_new] = moved.try_emplace(extent.offset);
    if (is_new) entry->second = build.file->append(from->bytes(extent));
    from->evict(std::exchange(extent, entry->second));
  };
  for (DimensionRecord& dimension : record.dimensions) move(dimension.dictionary);
  for (MeasureRecord& measure : record.measures) {
    if (measure.dictionary) move(*measure.dictionary);
  }
  for (JoinRecord& join : record.joins) {
    if (join.snapshot) move(*join.snapshot);
  }
  for (PartRecord& part : build.parts) move(part.extent);
}

}  // namespace galena
