#include "jobs/survey.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "cube/parallel.h"
#include "sql/flat/snapshot_writer.h"
#include "storage/dictionary.h"
#include "storage/part.h"

namespace galena {
namespace {

template <typename Check>
bool passes(const Check& check) {
  try {
    check();
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Corrupt) throw;
    return false;
  }
}

void check_dictionary(const std::shared_ptr<const MappedFile>& file, Extent extent) {
  const Dictionary checked(file, extent);
  file->evict(extent);
}

/// The build's file, if it is there and all that its indexes share is sound.
std::shared_ptr<const MappedFile> open_checked(FileStore& store, const BuildRecord& build) {
  std::shared_ptr<const MappedFile> file;
  const bool sound = passes([&] {
    file = store.open(build.file);
    for (const DimensionRecord& dimension : build.dimensions) check_dictionary(file, dimension.dictionary);
    for (const MeasureRecord& measure : build.measures) {
      if (measure.dictionary) check_dictionary(file, *measure.dictionary);
    }
    for (const JoinRecord& join : build.joins) {
      if (join.snapshot) check_snapshot(file->bytes(*join.snapshot));
    }
  });
  return sound ? file : nullptr;
}

void check_part(const std::shared_ptr<const MappedFile>& file, Extent extent) {
  const PartReader part(file, extent);
  for (size_t block = 0; block < part.blocks(); ++block) {
    for (size_t column = 0; column < part.columns(); ++column) part.block(column, block);
  }
  file->evict(extent);
}

}  // namespace

std::optional<std::string> why_stale(const BuildRecord& build, const PinnedModel& model) {
  for (const auto& [built, now] : std::views::zip(build.tables, model.tables)) {
    if (built.name != now->name || built == *now) continue;
    return std::format("the {} of table '{}' changed", built.files != now->files ? "files" : "definition", built.name);
  }
  const bool same_tables =
      std::ranges::equal(build.tables, model.tables, [](const auto& built, const auto& now) { return built == *now; });
  if (build.signature != model.summary.signature || !same_tables) {
    return "the model's tables, joins, filter or partition changed";
  }
  if (build.time_zone != model.summary.time_zone) return "the time zone changed";
  const auto is_held = [&](const StoredMeasure& wanted) {
    return std::ranges::any_of(build.measures,
                               [&](const auto& held) { return held.spec == wanted.spec && held.key == wanted.key; });
  };
  if (!std::ranges::all_of(model.summary.measures, is_held)) return "the model has a new measure";
  return std::nullopt;
}

std::vector<std::string> keys_of(const BuildRecord& build, const IndexRecord& index) {
  std::vector<std::string> keys;
  keys.reserve(index.dimensions.size());
  for (const uint32_t dimension : index.dimensions) keys.push_back(build.dimensions[dimension].key);
  return keys;
}

Survey survey(const JobContext& context, const PinnedModel& model, const DeclaredCuboids& cuboids) {
  Survey result{context.catalog.builds(), std::vector<std::optional<CurrentIndex>>(cuboids.size())};
  std::erase_if(result.builds, [&](const BuildRecord& build) { return build.model != model.summary.definition->name; });
  std::map<std::vector<std::string>, size_t> positions;
  for (const auto& keys : cuboids.keys) positions.emplace(keys, positions.size());

  for (const BuildRecord& build : result.builds) {
    const auto file = !why_stale(build, model) ? open_checked(context.store, build) : nullptr;
    if (!file) continue;
    parallel_for(build.indexes.size(), context.threads, [&](size_t at, unsigned) {
      const IndexRecord& index = build.indexes[at];
      const auto position = positions.find(keys_of(build, index));
      const auto check_parts = [&] {
        for (const PartRecord& part : context.catalog.parts(build.id, index.id)) check_part(file, part.extent);
      };
      if (position != positions.end() && passes(check_parts)) result.current[position->second] = {build.id, index};
    });
  }
  return result;
}

}  // namespace galena
