#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file_store.h"

namespace galena {

/// What a cuboid keeps for each group. Every kind merges, and all but Rows and Nulls skip NULL inputs.
/// Over no input a state has an unspecified value: compare Nulls with Rows to learn that.
enum class MeasureKind : uint8_t {
  Rows,        // no input
  Nulls,       // the rows whose input is NULL; costs next to nothing while there are none
  IntegerSum,  // exact to 128 bits, then Error(Overflow)
  FloatSum,
  Min,  // of `integers`; the caller maps its type onto them, keeping the order
  Max,
  // The kinds below keep a Summary.
  MinBytes,  // of `bytes`, as memcmp orders them
  MaxBytes,
  Distinct,        // the set of `integers`, which are 32-bit ids from a dictionary
  Moments,         // count, mean and squared deviations of `floats`
  CoMoments,       // the same for the pairs of `floats` and `second_floats`, with their co-deviation
  ApproxDistinct,  // of `integers`, which are 64-bit hashes
  Quantiles,       // of `floats`
  TopN,            // the heaviest of `bytes`, each row weighing `floats`, or 1 without them
};

struct MeasureSpec {
  MeasureKind kind = MeasureKind::Rows;
  uint32_t parameter = 0;  // TopN: the largest N that queries may ask for
  bool operator==(const MeasureSpec&) const = default;
};

/// One measure's input for a batch of flat rows. Only the arrays that its kind reads are set.
/// Numbers in rows that are not valid are 0.
struct MeasureInput {
  const uint8_t* valid = nullptr;  // 0 where the input is NULL; null if none is
  const int64_t* integers = nullptr;
  const int64_t* high = nullptr;  // IntegerSum of 128-bit inputs: the upper halves, `integers` then being unsigned
  const double* floats = nullptr;
  const double* second_floats = nullptr;
  const std::string_view* bytes = nullptr;
};

constexpr bool has_summary(MeasureKind kind) {
  return kind >= MeasureKind::MinBytes;
}

/// The state of one group, for a kind that does not fit in a number. cube/summaries has the subclasses.
/// Threads may share one as long as none changes it.
class Summary {
 public:
  virtual ~Summary() = default;

  /// Takes in the inputs of a summary of the same measure.
  virtual void merge(const Summary& other) = 0;
  /// Takes in what store() wrote, which lies in `file`. Throws Error(Corrupt).
  virtual void merge_stored(std::string_view bytes, const std::shared_ptr<const MappedFile>& file) = 0;
  /// Does the work that adding and merging put off. Reading is right without it, but slower.
  virtual void settle() {}
  /// Appends at least one byte. Requires an input, and settle() since the last change.
  virtual void store(std::string& out) const = 0;
  /// About how many bytes it takes, its own included.
  virtual size_t memory() const = 0;
};

/// A summary of no input. Requires has_summary().
std::unique_ptr<Summary> make_summary(const MeasureSpec& spec);

/// One measure's merged states, a row for each group. Only the arrays of its kind are filled.
struct MeasureColumn {
  std::vector<int64_t> integers;  // Rows, Nulls, Min, Max, IntegerSum
  std::vector<int64_t> high;      // IntegerSum: empty if every sum fits `integers`, else as in MeasureInput
  std::vector<double> floats;     // FloatSum
  std::vector<std::unique_ptr<Summary>> summaries;  // null over no input
};

}  // namespace galena
