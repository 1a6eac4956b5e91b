#include "cube/merge.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <vector>

#include "core/error.h"
#include "cube/state_columns.h"

namespace galena {
namespace {

/// Each part being read keeps about a megabyte mapped, so more than this many are merged in rounds.
constexpr size_t kMaxInputs = 16;
constexpr size_t kStripeBytes = 1 << 20;

/// Walks the rows of one part, noting the output row of each, and adds their states a range at a time.
class Cursor {
 public:
  Cursor(const PartReader& part, StateReader& reader, States& output)
      : part_(part), reader_(reader), output_(output), keys_(kBlockRows * part.dimensions()) {
    load();
  }

  std::span<const Code> key() const { return {keys_.data() + (row_ * part_.dimensions()), part_.dimensions()}; }
  /// The average in this block.
  size_t summary_bytes() const { return summary_bytes_; }

  /// Sends the row to `slot` and moves on. Returns false at the end of the part.
  bool advance(Slot slot) {
    slots_[row_++] = slot;
    if (row_ < part_.rows_in(block_)) return true;
    add_passed_rows();
    const bool more = ++block_ < part_.blocks();
    constexpr size_t kBlocksBetweenEvictions = 16;
    if (!more || block_ % kBlocksBetweenEvictions == 0 || summary_bytes_ != 0) part_.file()->evict(part_.extent());
    if (more) load();
    return more;
  }

  void add_passed_rows() {
    if (added_ == row_) return;
    output_.add({.slots = {&slots_[added_], row_ - added_}},
                reader_.read(part_, block_, Selection::range(added_, row_)));
    added_ = row_;
  }

 private:
  void load() {
    const size_t rows = part_.rows_in(block_);
    const size_t dimensions = part_.dimensions();
    BlockBuffer<Code> buffer;
    for (size_t column = 0; column < dimensions; ++column) {
      const Code* codes = part_.block(column, block_).read(Selection::range(0, rows), buffer);
      for (size_t row = 0; row < rows; ++row) keys_[(row * dimensions) + column] = codes[row];
    }
    summary_bytes_ = reader_.summary_bytes(part_, block_) / rows;
    row_ = added_ = 0;
  }

  const PartReader& part_;
  StateReader& reader_;
  States& output_;
  std::vector<Code> keys_;  // row by row
  BlockBuffer<Slot> slots_;
  size_t block_ = 0;
  size_t row_ = 0;
  size_t added_ = 0;
  size_t summary_bytes_ = 0;
};

/// Moves the heap's top down to its place.
void sift_down(std::vector<Cursor*>& heap) {
  const auto less = [&](size_t left, size_t right) {
    return std::ranges::lexicographical_compare(heap[left]->key(), heap[right]->key());
  };
  for (size_t parent = 0, child = 1; child < heap.size(); parent = child, child = (2 * child) + 1) {
    if (child + 1 < heap.size() && less(child + 1, child)) ++child;
    if (!less(child, parent)) return;
    std::swap(heap[parent], heap[child]);
  }
}

WrittenPart merge_at_once(std::span<const PartReader* const> parts, Code segment, const WriteContext& context,
                          StagedFile& file) {
  const size_t dimensions = parts[0]->dimensions();
  std::vector<uint32_t> all_measures(context.measures.size());
  std::iota(all_measures.begin(), all_measures.end(), 0);
  StateReader reader(context.measures, all_measures);
  BlockEncoder encoder(dimensions, context.measures, kBlockRows);
  std::deque<Cursor> cursors;
  std::vector<Cursor*> heap;
  for (const PartReader* part : parts) {
    GALENA_ASSERT(part->dimensions() == dimensions);
    check_columns(*part, context.measures);
    heap.push_back(&cursors.emplace_back(*part, reader, encoder.states()));
  }
  std::ranges::sort(heap, std::ranges::lexicographical_compare, &Cursor::key);

  PartOutput output(context);
  Stripe stripe;
  std::vector<Code> key(dimensions);
  while (!heap.empty()) {
    size_t rows = 0;
    for (size_t bytes = 0; !heap.empty() && rows < kBlockRows && bytes < kBlockSummaryBytes; ++rows) {
      std::ranges::copy(heap[0]->key(), key.begin());
      for (size_t dimension = 0; dimension < dimensions; ++dimension) encoder.codes(dimension)[rows] = key[dimension];
      do {
        bytes += heap[0]->summary_bytes();
        if (!heap[0]->advance(rows)) {
          heap[0] = heap.back();
          heap.pop_back();
        }
        sift_down(heap);
      } while (!heap.empty() && std::ranges::equal(heap[0]->key(), key));
    }
    for (Cursor* cursor : heap) cursor->add_passed_rows();
    encoder.flush(rows, stripe);
    if (heap.empty() || stripe.bytes() >= kStripeBytes) output.append(stripe);
  }
  return std::move(output).finish(segment, file);
}

}  // namespace

WrittenPart merge_parts(std::span<const PartReader* const> parts, Code segment, const WriteContext& context,
                        StagedFile& file) {
  GALENA_ASSERT(!parts.empty());
  if (parts.size() <= kMaxInputs) return merge_at_once(parts, segment, context, file);

  const std::unique_ptr<StagedFile> scratch = context.store.create_scratch();
  std::vector<Extent> extents;
  for (size_t first = 0; first < parts.size(); first += kMaxInputs) {
    const size_t count = std::min(kMaxInputs, parts.size() - first);
    extents.push_back(merge_at_once(parts.subspan(first, count), segment, context, *scratch).extent);
  }
  const PartList merged(scratch->map(), extents);
  return merge_parts(merged.pointers(), segment, context, file);
}

}  // namespace galena
