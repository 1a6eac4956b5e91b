#include "cube/scan.h"

#include <algorithm>
#include <memory>

#include "core/error.h"
#include "cube/block_scanner.h"
#include "cube/group_table.h"
#include "cube/parallel.h"

namespace galena {
namespace {

/// The measures of a scan's table: Rows, which marks the groups that exist, then the others that the request names.
struct TableMeasures {
  explicit TableMeasures(const ScanRequest& request) {
    specs.reserve(request.measures.size() + 1);
    positions.reserve(request.measures.size() + 1);
    specs.push_back({});
    positions.push_back(StateReader::kUnread);
    for (const uint32_t position : request.measures) {
      if (position == 0) {
        positions[0] = 0;
      } else {
        GALENA_ASSERT(position < request.stored.size());
        specs.push_back(request.stored[position]);
        positions.push_back(position);
      }
    }
  }

  std::vector<MeasureSpec> specs;
  std::vector<uint32_t> positions;  // in ScanRequest::stored
};

struct Worker {
  Worker(const ScanRequest& request, std::span<const KeyRange> keys, const TableMeasures& measures,
         uint64_t dense_slots)
      : scanner(request, keys, measures.positions), table(keys.size(), measures.specs) {
    table.allow_dense(dense_slots);
  }

  void add(const Batch& batch) {
    if (!table.add(batch)) {
      throw Error(ErrorCode::Limit, "the query has more than a billion groups",
                  "Group by fewer columns, or filter more.");
    }
  }

  BlockScanner scanner;
  GroupTable table;
};

void collect(GroupTable& table, const ScanRequest& request, std::span<const KeyRange> ranges, Groups& groups) {
  const size_t end = table.end();
  if (end == 0) return;
  const auto used = std::make_unique_for_overwrite<Slot[]>(end);
  const std::span<const Slot> slots(used.get(), table.states().find_used(0, end, used.get()));
  groups.size = slots.size();

  const Buffers<BatchBuffer<Code>> ids(ranges.size());
  for (std::vector<Code>& codes : groups.keys) codes.resize(slots.size());
  for (size_t first = 0; first < slots.size(); first += kBatchRows) {
    const size_t count = std::min(kBatchRows, slots.size() - first);
    table.keys_of(slots.subspan(first, count), ids);
    for (size_t key = 0; key < ranges.size(); ++key) {
      std::transform(ids[key].data(), ids[key].data() + count, &groups.keys[key][first],
                     [base = ranges[key].first](Code id) { return id + base; });
    }
  }
  for (size_t i = 0, measure = 1; i < request.measures.size(); ++i) {
    table.states().take(request.measures[i] == 0 ? 0 : measure++, slots, groups.measures[i]);
  }
}

}  // namespace

Groups scan(const ScanRequest& request, unsigned threads) {
  const ScanPlan plan(request);
  Groups groups{.stats = plan.stats};
  groups.keys.resize(request.keys.size());
  groups.measures.resize(request.measures.size());
  if (plan.blocks.empty()) return groups;

  const std::vector<KeyRange> keys = narrow_keys(request, plan);
  const TableMeasures measures(request);
  // Zeroing and searching a slot costs several times less than hashing a row, but a filter may pass few rows.
  const uint64_t dense_slots = std::max<uint64_t>(512, plan.stats.rows / (request.filters.empty() ? 1 : 16));
  Worker first(request, keys, measures, dense_slots);

  const size_t task_size = first.scanner.task_size(plan, threads);
  const size_t tasks = divide_up(plan.blocks.size(), task_size);
  std::vector<std::unique_ptr<Worker>> helpers(tasks == 1 ? 0 : threads);
  parallel_for(tasks, threads, [&](size_t task, unsigned number) {
    if (number != 0 && !helpers[number])
      helpers[number] = std::make_unique<Worker>(request, keys, measures, dense_slots);
    Worker& worker = number == 0 ? first : *helpers[number];
    worker.scanner.scan(plan.task(task, task_size), [&](const Batch& batch) { worker.add(batch); });
  });
  for (std::unique_ptr<Worker>& helper : helpers) {
    if (helper) helper->table.drain([&](const Batch& batch) { first.add(batch); });
    helper.reset();
  }
  collect(first.table, request, keys, groups);
  return groups;
}

}  // namespace galena
