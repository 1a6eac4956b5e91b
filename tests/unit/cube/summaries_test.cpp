#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "cube/summaries/dispatch.h"
#include "unit/storage/support.h"

namespace galena {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

class SummariesTest : public StoreTest {
 protected:
  /// Summarises the rows in `pieces`, then merges those in a random tree, half of the time by way of storage.
  template <class Kept>
  std::unique_ptr<Kept> summarise(const MeasureSpec& spec, const MeasureInput& input, size_t rows, size_t pieces) {
    std::vector<std::unique_ptr<Summary>> parts;
    for (size_t piece = 0; piece < pieces; ++piece) {
      auto& part = dynamic_cast<Kept&>(*parts.emplace_back(make_summary(spec)));
      for (size_t row = rows * piece / pieces; row < rows * (piece + 1) / pieces; ++row) part.add(input, row);
    }
    while (parts.size() > 1) {
      std::swap(parts[random_() % parts.size()], parts.back());
      const std::unique_ptr<Summary> last = std::move(parts.back());
      parts.pop_back();
      parts[random_() % parts.size()]->merge(random_() % 2 == 0 ? *last : *reloaded(spec, *last));
    }
    return std::unique_ptr<Kept>(static_cast<Kept*>(parts[0].release()));
  }

  static std::string stored(Summary& summary) {
    std::string bytes;
    summary.settle();
    summary.store(bytes);
    return bytes;
  }

  std::unique_ptr<Summary> load(const MeasureSpec& spec, const std::string& bytes) const {
    const auto file = file_of(bytes);
    std::unique_ptr<Summary> summary = make_summary(spec);
    summary->merge_stored(file->bytes({0, bytes.size()}), file);
    return summary;
  }

  std::unique_ptr<Summary> reloaded(const MeasureSpec& spec, Summary& summary) const {
    return load(spec, stored(summary));
  }

  template <class Make>
  auto generate(size_t count, const Make& make) {
    std::vector<decltype(make(0))> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = make(i);
    return values;
  }

  double uniform() { return std::uniform_real_distribution()(random_); }

  std::mt19937_64 random_{1};
};

TEST_F(SummariesTest, DistinctSetsAreExactAtEverySizeAndDensity) {
  constexpr MeasureSpec kSpec{MeasureKind::Distinct};
  for (const size_t rows : {30, 4095, 4097, 60'000}) {
    for (const uint64_t range : {uint64_t{5000}, uint64_t{1'000'000}, uint64_t{1} << 32}) {
      for (const size_t pieces : {1, 3, 30}) {
        const auto make = [&](size_t) { return static_cast<int64_t>(0xFFFFFFFF - (random_() % range)); };
        const auto ids = generate(rows, make);
        const auto others = generate(rows / 2, [&](size_t row) { return row % 2 == 0 ? ids[row] : make(row); });
        const std::set expected(ids.begin(), ids.end());
        const auto common = std::ranges::count_if(std::set(others.begin(), others.end()),
                                                  [&](int64_t id) { return expected.contains(id); });

        const auto set = summarise<DistinctSet>(kSpec, {.integers = ids.data()}, rows, pieces);
        const auto other = summarise<DistinctSet>(kSpec, {.integers = others.data()}, others.size(), 2);
        EXPECT_EQ(set->count(), expected.size());
        EXPECT_EQ(DistinctSet::intersection_count({{set.get(), other.get()}}), common);
        const auto copy = reloaded(kSpec, *reloaded(kSpec, *set));
        EXPECT_EQ(dynamic_cast<DistinctSet&>(*copy).count(), expected.size());
        EXPECT_EQ(DistinctSet::intersection_count({{other.get(), dynamic_cast<DistinctSet*>(copy.get())}}), common);
        EXPECT_EQ(DistinctSet::intersection_count({{set.get(), nullptr}}), 0);
      }
    }
  }
}

TEST_F(SummariesTest, MomentsSurviveALargeOffset) {
  const auto x = generate(10'000, [&](size_t row) { return 1e9 + static_cast<double>(row % 10); });
  const auto y = generate(10'000, [&](size_t row) { return -2.0 * static_cast<double>(row % 10); });
  const auto one = summarise<Moments>({MeasureKind::Moments}, {.floats = x.data()}, x.size(), 37);
  EXPECT_EQ(one->count, 10'000);
  EXPECT_NEAR(one->mean, 1e9 + 4.5, 1e-5);
  EXPECT_NEAR(one->squares, 82'500, 0.01);
  const auto two =
      summarise<CoMoments>({MeasureKind::CoMoments}, {.floats = x.data(), .second_floats = y.data()}, x.size(), 37);
  EXPECT_NEAR(two->mean_y, -9, 1e-9);
  EXPECT_NEAR(two->squares_x, 82'500, 0.01);
  EXPECT_NEAR(two->squares_y, 330'000, 1e-6);
  EXPECT_NEAR(two->products, -165'000, 0.02);
}

TEST_F(SummariesTest, ConstantInputsHaveNoDeviation) {
  for (const double value : {0.1, 1e300}) {
    const std::vector<double> x(1000, value);
    const MeasureInput input{.floats = x.data(), .second_floats = x.data()};
    EXPECT_EQ(summarise<Moments>({MeasureKind::Moments}, input, x.size(), 13)->squares, 0);
    EXPECT_EQ(summarise<CoMoments>({MeasureKind::CoMoments}, input, x.size(), 13)->products, 0);
  }
}

TEST_F(SummariesTest, DistinctSketchKeepsItsStandardErrorWithoutBias) {
  constexpr int kTrials = 30;
  for (const size_t count : {100, 4000, 5000, 20'000, 45'000, 200'000}) {
    double sum = 0;
    double squares = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      // Neighbouring numbers: the weakest hashes that a caller could give.
      const auto hashes = generate(count, [&](size_t row) { return static_cast<int64_t>((trial * count) + row); });
      const auto sketch =
          summarise<DistinctSketch>({MeasureKind::ApproxDistinct}, {.integers = hashes.data()}, count, 1);
      const double error = (static_cast<double>(sketch->estimate()) / static_cast<double>(count)) - 1;
      EXPECT_LE(std::abs(error), count <= 4096 ? 0.001 : 0.033) << count;
      sum += error;
      squares += error * error;
    }
    EXPECT_LT(std::abs(sum / kTrials), 0.004) << count;
    EXPECT_LT(std::sqrt(squares / kTrials), 0.0105) << count;
  }
}

TEST_F(SummariesTest, DistinctSketchIgnoresHowItWasMerged) {
  for (const size_t range : {50, 4090, 4200, 30'000}) {
    const auto hashes = generate(60'000, [&](size_t) { return static_cast<int64_t>(random_() % range); });
    const auto estimate = [&](size_t pieces) {
      return summarise<DistinctSketch>({MeasureKind::ApproxDistinct}, {.integers = hashes.data()}, hashes.size(),
                                       pieces)
          ->estimate();
    };
    EXPECT_EQ(estimate(7), estimate(1));
    EXPECT_EQ(estimate(200), estimate(1));
  }
}

TEST_F(SummariesTest, QuantilesKeepTheirRankBound) {
  constexpr size_t kRows = 300'000;
  const double bound = (std::floor(std::log2(kRows / 1024.0)) + 1) / 1024;
  const std::vector<std::function<double(size_t)>> shapes{
      [](size_t row) { return row; }, [](size_t row) { return -static_cast<double>(row); },
      [](size_t row) { return row % 7; }, [&](size_t) { return 1 / uniform(); }};
  for (const auto& shape : shapes) {
    const auto values = generate(kRows, shape);
    auto sorted = values;
    std::ranges::sort(sorted);
    for (const size_t pieces : {1, 10, 700}) {
      const auto sketch = summarise<QuantileSketch>({MeasureKind::Quantiles}, {.floats = values.data()}, kRows, pieces);
      EXPECT_EQ(sketch->quantile(0), sorted.front());
      EXPECT_EQ(sketch->quantile(1), sorted.back());
      EXPECT_LT(stored(*sketch).size(), 80'000);
      for (int percent = 1; percent < 100; percent += 7) {
        const auto [first, end] = std::ranges::equal_range(sorted, *sketch->quantile(percent / 100.0));
        ASSERT_NE(first, end);
        EXPECT_LE(static_cast<double>(first - sorted.begin()) / kRows, (percent / 100.0) + bound);
        EXPECT_GE(static_cast<double>(end - sorted.begin()) / kRows, (percent / 100.0) - bound);
      }
    }
  }
}

TEST_F(SummariesTest, FewQuantileInputsAreExactAndOnlyFiniteOnesCount) {
  const std::vector<double> values{kInfinity, NAN, -kInfinity, 40, 10, 30, 20};
  const auto of = [&](size_t rows) {
    return summarise<QuantileSketch>({MeasureKind::Quantiles}, {.floats = values.data()}, rows, rows);
  };
  EXPECT_EQ(of(3)->quantile(0.5), std::nullopt);
  EXPECT_EQ(of(7)->quantile(0.25), 10);
  EXPECT_EQ(of(7)->quantile(0.5), 20);
  EXPECT_EQ(of(7)->quantile(0.51), 30);
  EXPECT_EQ(of(7)->quantile(1), 40);
}

TEST_F(SummariesTest, TopWeightsKeepTheirBound) {
  constexpr size_t kRows = 60'000;
  constexpr size_t kCounters = 2 * TopSketch::kCountersPerResult;
  for (const double lowest : {0.0, -30.0}) {
    for (const size_t values : {kCounters, size_t{20'000}}) {
      const auto texts = generate(kRows, [&](size_t) { return std::to_string(int(std::pow(values, uniform()))); });
      const std::vector<std::string_view> views(texts.begin(), texts.end());
      const auto weights = generate(kRows, [&](size_t) { return lowest + std::floor(100 * uniform()); });
      std::map<std::string_view, double> totals;
      double magnitude = 0;
      for (size_t row = 0; row < kRows; ++row) {
        totals[views[row]] += weights[row];
        magnitude += std::abs(weights[row]);
      }
      for (const size_t pieces : {1, 50}) {
        const auto sketch = summarise<TopSketch>({MeasureKind::TopN, 2},
                                                 {.floats = weights.data(), .bytes = views.data()}, kRows, pieces);
        std::map<std::string_view, double> found;
        for (const auto [value, weight] : sketch->top(kRows)) found[value] = weight;
        EXPECT_LE(found.size(), 2 * kCounters);
        for (const auto [value, total] : totals) {
          ASSERT_NEAR(found[value], total, values <= kCounters ? 0 : magnitude / (kCounters + 1));
          ASSERT_TRUE(lowest < 0 || found[value] <= total);
        }
        EXPECT_EQ(sketch->top(2)[0].value, "1");
      }
    }
  }
}

TEST_F(SummariesTest, TopIsOrderedByWeightThenValue) {
  const std::vector<std::string_view> values{"b", "e", "a", "d", "c"};
  const std::vector<double> weights{1, -2, 1, NAN, kInfinity};
  const auto sketch =
      summarise<TopSketch>({MeasureKind::TopN, 5}, {.floats = weights.data(), .bytes = values.data()}, 5, 3);
  std::string order;
  for (const TopSketch::Entry& entry : sketch->top(9)) order += entry.value;
  EXPECT_EQ(order, "dcabe");
}

TEST_F(SummariesTest, EqualWeightsDoNotEmptyTheTop) {
  const auto texts = generate(101, [](size_t row) { return std::to_string(row); });
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  EXPECT_EQ(summarise<TopSketch>({MeasureKind::TopN, 1}, {.bytes = views.data()}, views.size(), 1)->top(1).size(), 1);
}

TEST_F(SummariesTest, CutStatesAreRefused) {
  const auto ids = generate(20'000, [&](size_t) { return static_cast<int64_t>(random_() % 1'000'000); });
  const std::vector<double> floats(ids.begin(), ids.end());
  const std::vector<std::string_view> texts(ids.size(), "text");
  const MeasureInput input{
      .integers = ids.data(), .floats = floats.data(), .second_floats = floats.data(), .bytes = texts.data()};
  for (auto kind = std::to_underlying(MeasureKind::MinBytes); kind <= std::to_underlying(MeasureKind::TopN); ++kind) {
    const MeasureSpec spec{static_cast<MeasureKind>(kind), 1};
    for (const size_t rows : {size_t{10}, ids.size()}) {
      std::string bytes = visit_summary_class(spec.kind, [&]<class Kept>(std::type_identity<Kept>) {
        return stored(*summarise<Kept>(spec, input, rows, 1));
      });
      bytes.pop_back();
      EXPECT_THAT([&] { load(spec, bytes)->merge(*load(spec, bytes)); }, fails_with(ErrorCode::Corrupt, "malformed"));
    }
  }
}

}  // namespace
}  // namespace galena
