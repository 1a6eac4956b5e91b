#include "cube/summaries/top_sketch.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "storage/bytes.h"

namespace galena {
namespace {

constexpr size_t kCounterBytes = 96;  // a node of the map, and its bucket

/// Infinite and NaN weights earn this much, so that credits can still be added and compared.
constexpr double kMaxCredit = 1e280;

}  // namespace

std::vector<TopSketch::Entry> TopSketch::top(size_t n) const {
  std::vector<Entry> entries;
  entries.reserve(counters_.size());
  for (const auto& [value, counter] : counters_) entries.push_back({value, counter.weight});
  const auto end = entries.begin() + static_cast<ptrdiff_t>(std::min(n, entries.size()));
  std::ranges::partial_sort(entries, end, {}, [](const Entry& entry) {
    const bool number = !std::isnan(entry.weight);
    return std::tuple(number, number ? -entry.weight : 0, entry.value);
  });
  entries.erase(end, entries.end());
  return entries;
}

void TopSketch::count(std::string_view value, Counter amount) {
  if (const auto found = counters_.find(value); found != counters_.end()) {
    found->second.weight += amount.weight;
    found->second.credit += amount.credit;
    return;
  }
  counters_.emplace(value, amount);
  heap_bytes_ += kCounterBytes + value.size();
  if (counters_.size() > 2 * capacity_) settle();
}

void TopSketch::settle() {
  if (counters_.size() <= capacity_) return;
  // Charges all counters the credit of the first that does not fit. That takes capacity + 1 times as much from the
  // total, so the charges add up to no more than the bound.
  std::vector<double> credits;
  credits.reserve(counters_.size());
  for (const auto& [value, counter] : counters_) credits.push_back(counter.credit);
  const auto first_out = credits.begin() + static_cast<ptrdiff_t>(capacity_);
  std::ranges::nth_element(credits, first_out, std::greater());
  const double charge = *first_out;
  // Counters left with no credit fill the spare places, so that equal weights do not empty the sketch.
  auto spare = std::count(credits.begin(), first_out, charge);
  for (auto entry = counters_.begin(); entry != counters_.end();) {
    double& credit = entry->second.credit;
    if (credit > charge || (credit == charge && spare-- > 0)) {
      credit -= charge;
      ++entry;
    } else {
      heap_bytes_ -= kCounterBytes + entry->first.size();
      entry = counters_.erase(entry);
    }
  }
}

void TopSketch::add(const MeasureInput& input, size_t row) {
  const double weight = input.floats == nullptr ? 1 : input.floats[row];
  count(input.bytes[row], {weight, std::abs(weight) < kMaxCredit ? std::abs(weight) : kMaxCredit});
}

void TopSketch::merge(const Summary& other) {
  for (const auto& [value, counter] : static_cast<const TopSketch&>(other).counters_) count(value, counter);
}

void TopSketch::merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) {
  ByteReader reader(bytes, file->name());
  for (uint64_t left = reader.varint(); left > 0; --left) {
    const std::string_view value = reader.take(reader.varint());
    const auto counter = reader.fixed<Counter>();
    reader.require(counter.credit >= 0);
    count(value, counter);
  }
}

void TopSketch::store(std::string& out) const {
  append_varint(out, counters_.size());
  for (const auto& [value, counter] : counters_) {
    append_varint(out, value.size());
    out.append(value);
    append_fixed(out, counter);
  }
}

}  // namespace galena
