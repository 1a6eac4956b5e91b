#include "cube/merge.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <vector>

#include "core/error.h"
#include "cube/key_fields.h"
#include "cube/state_columns.h"

namespace galena {
namespace {

/// Each part being read keeps about a megabyte mapped, so more than this many are merged in rounds.
constexpr size_t kMaxInputs = 16;
constexpr size_t kStripeBytes = 1 << 20;

/// Walks the rows of one part, noting the output row of each, and adds their states a range at a time.
class Cursor {
 public:
  Cursor(const PartReader& part, const KeyFields& layout, StateReader& reader, States& output)
      : part_(part), layout_(layout), reader_(reader), output_(output), keys_(layout.words) {
    load();
  }

  /// One word of the row's packed key.
  uint64_t word(size_t number) const { return keys_[number][row_]; }
  bool precedes(const Cursor& other) const {
    if (first_word_ != other.first_word_ || keys_.size() == 1) return first_word_ < other.first_word_;
    size_t number = 1;
    while (number + 1 < keys_.size() && word(number) == other.word(number)) ++number;
    return word(number) < other.word(number);
  }
  /// The average in this block.
  size_t summary_bytes() const { return summary_bytes_; }

  /// Sends the row to `slot` and moves on. Returns false at the end of the part.
  bool advance(Slot slot) {
    slots_[row_++] = slot;
    first_word_ = keys_[0][row_];
    if (row_ < rows_) return true;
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
    rows_ = part_.rows_in(block_);
    for (BlockBuffer<uint64_t>& words : keys_) words.fill(0);
    BlockBuffer<Code> buffer;
    for (size_t column = 0; column < part_.dimensions(); ++column) {
      const KeyField& field = layout_.fields[column];
      field.put(part_.block(column, block_).read(Selection::range(0, rows_), buffer),
                {keys_[field.word].data(), rows_});
    }
    first_word_ = keys_[0][0];
    summary_bytes_ = reader_.summary_bytes(part_, block_) / rows_;
    row_ = added_ = 0;
  }

  const PartReader& part_;
  const KeyFields& layout_;
  StateReader& reader_;
  States& output_;
  std::vector<BlockBuffer<uint64_t>> keys_;  // word by word
  uint64_t first_word_ = 0;
  BlockBuffer<Slot> slots_;
  size_t block_ = 0;
  size_t rows_ = 0;
  size_t row_ = 0;
  size_t added_ = 0;
  size_t summary_bytes_ = 0;
};

/// Moves the heap's top down to its place.
void sift_down(std::vector<Cursor*>& heap) {
  for (size_t parent = 0, child = 1; child < heap.size(); parent = child, child = (2 * child) + 1) {
    if (child + 1 < heap.size()) child += heap[child + 1]->precedes(*heap[child]) ? 1 : 0;
    if (!heap[child]->precedes(*heap[parent])) return;
    std::swap(heap[parent], heap[child]);
  }
}

KeyFields common_layout(std::span<const PartReader* const> parts) {
  std::vector<Code> cardinalities(parts[0]->dimensions());
  for (const PartReader* part : parts) {
    GALENA_ASSERT(part->dimensions() == cardinalities.size());
    for (size_t column = 0; column < cardinalities.size(); ++column) {
      cardinalities[column] = std::max(cardinalities[column], part->bounds(column).max + 1);
    }
  }
  return {cardinalities, 0};
}

WrittenPart merge_at_once(std::span<const PartReader* const> parts, Code segment, const WriteContext& context,
                          StagedFile& file) {
  const KeyFields layout = common_layout(parts);
  const size_t dimensions = layout.fields.size();
  std::vector<uint32_t> all_measures(context.measures.size());
  std::iota(all_measures.begin(), all_measures.end(), 0);
  StateReader reader(context.measures, all_measures);
  BlockEncoder encoder(dimensions, context.measures, kBlockRows);
  std::deque<Cursor> cursors;
  std::vector<Cursor*> heap;
  for (const PartReader* part : parts) {
    check_columns(*part, context.measures);
    heap.push_back(&cursors.emplace_back(*part, layout, reader, encoder.states()));
  }
  std::ranges::sort(heap, [](const Cursor* left, const Cursor* right) { return left->precedes(*right); });

  PartOutput output(context);
  Stripe stripe;
  std::vector<BlockBuffer<uint64_t>> keys(layout.words);
  const auto top_has_key_of = [&](size_t row) {
    for (size_t word = 0; word < layout.words; ++word) {
      if (heap[0]->word(word) != keys[word][row]) return false;
    }
    return true;
  };
  while (!heap.empty()) {
    size_t rows = 0;
    for (size_t bytes = 0; !heap.empty() && rows < kBlockRows && bytes < kBlockSummaryBytes; ++rows) {
      for (size_t word = 0; word < layout.words; ++word) keys[word][rows] = heap[0]->word(word);
      do {
        bytes += heap[0]->summary_bytes();
        if (!heap[0]->advance(rows)) {
          heap[0] = heap.back();
          heap.pop_back();
        }
        sift_down(heap);
      } while (!heap.empty() && top_has_key_of(rows));
    }
    for (Cursor* cursor : heap) cursor->add_passed_rows();
    for (size_t dimension = 0; dimension < dimensions; ++dimension) {
      const KeyField& field = layout.fields[dimension];
      field.get({keys[field.word].data(), rows}, encoder.codes(dimension));
    }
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
