#include "cube/sorted_writer.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>

#include "cube/parallel.h"

namespace galena {
namespace {

constexpr size_t kStripeRows = 64 * kBlockRows;
constexpr size_t kStripeSummaryBytes = 2 * kBlockSummaryBytes;

/// The groups of one stripe.
struct Task {
  size_t part = 0;
  size_t first = 0;
  size_t end = 0;
  bool last = false;  // of its part
};

/// A part whose stripes arrive in any order.
struct OpenPart {
  std::mutex mutex;
  size_t next_task = 0;
  std::optional<PartOutput> output;
};

size_t groups_per_stripe(std::span<GroupTable* const> tables, size_t groups) {
  size_t bytes = 1;
  for (GroupTable* table : tables) bytes += table->states().summary_bytes();
  return std::clamp<size_t>(groups * kStripeSummaryBytes / bytes, 1, kStripeRows);
}

}  // namespace

std::vector<WrittenPart> write_sorted(std::span<GroupTable* const> tables, std::span<const ColumnFromFactor> columns,
                                      const WriteContext& context, unsigned threads, StagedFile& file) {
  const SortedGroups groups(tables, columns, threads);
  const size_t stripe_size = groups_per_stripe(tables, groups.size());
  std::vector<WrittenPart> parts;
  std::vector<Task> tasks;
  for (size_t first = 0; first < groups.size();) {
    parts.push_back({.segment = groups.first_column(first)});
    for (const size_t end = groups.end_of_first_column(first); first < end; first = tasks.back().end) {
      const size_t stop = groups.skip_equal(std::min(first + stripe_size, end));
      tasks.push_back({parts.size() - 1, first, stop, stop == end});
    }
  }
  std::vector<OpenPart> open(parts.size());
  for (size_t task = tasks.size(); task-- > 0;) open[tasks[task].part].next_task = task;

  // Tasks start in order, so few stripes are ever waiting for an earlier one. Whoever fills a gap appends them.
  std::vector<std::optional<Stripe>> waiting(tasks.size());
  std::vector<std::optional<BlockEncoder>> encoders(std::max(threads, 1U));
  parallel_for(tasks.size(), threads, [&](size_t number, unsigned worker) {
    const Task& task = tasks[number];
    std::optional<BlockEncoder>& encoder = encoders[worker];
    if (!encoder) encoder.emplace(columns.size() - 1, context.measures, std::min(kBlockRows, groups.size()));
    Stripe stripe;
    for (size_t entry = task.first; entry < task.end;) entry = groups.encode_block(entry, task.end, *encoder, stripe);

    OpenPart& part = open[task.part];
    const std::scoped_lock lock(part.mutex);
    if (!part.output) part.output.emplace(context);
    for (waiting[number] = std::move(stripe); waiting[part.next_task]; ++part.next_task) {
      part.output->append(*waiting[part.next_task]);
      waiting[part.next_task].reset();
      if (!tasks[part.next_task].last) continue;
      parts[task.part] = std::move(*part.output).finish(parts[task.part].segment, file);
      part.output.reset();
      break;
    }
  });
  return parts;
}

}  // namespace galena
