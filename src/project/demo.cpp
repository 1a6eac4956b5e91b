#include "project/demo.h"

#include <array>
#include <format>

#include "project/scratch.h"
#include "sql/source/write_parquet.h"

namespace galena {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarker = ".galena-demo";

struct SampleTable {
  std::string_view name;
  std::string_view select;
};

// Hashes stand in for chance, so the data is the same on every run.
constexpr std::string_view kChance = "CREATE TEMP MACRO chance(n, salt) AS hash(n * 16 + salt)::DOUBLE / 2 ** 64";

constexpr auto kTables = std::to_array<SampleTable>({
    {"store", R"(
      WITH cities AS (
        SELECT region, country, unnest(string_split(cities, ',')) AS city FROM (VALUES
          ('Europe', 'Germany', 'Berlin,Hamburg,München,Köln'), ('Europe', 'France', 'Paris,Lyon,Marseille'),
          ('Europe', 'Spain', 'Madrid,Barcelona,Sevilla'), ('Europe', 'Poland', 'Warszawa,Kraków'),
          ('Americas', 'United States', 'New York,Chicago,Seattle,Austin,Denver,Boston'),
          ('Americas', 'Canada', 'Toronto,Montréal,Vancouver'), ('Americas', 'Brazil', 'São Paulo,Recife'),
          ('Asia Pacific', 'Japan', 'Tokyo,Osaka,Sapporo'), ('Asia Pacific', 'India', 'Mumbai,Bengaluru'),
          ('Asia Pacific', 'Australia', 'Sydney,Perth')) AS t(region, country, cities))
      SELECT (row_number() OVER (ORDER BY hash(city, range), city, range))::INTEGER AS id, region, country, city
      FROM cities, range(8))"},
    {"product", R"(
      SELECT (range + 1)::INTEGER AS id,
             ['Camping', 'Climbing', 'Clothing', 'Cycling', 'Footwear', 'Running', 'Skiing', 'Water'][1 + range % 8]
               AS category,
             ['North', 'Stone', 'Wild', 'Iron', 'Clear'][1 + floor(5 * chance(range, 1))::INTEGER] ||
               ['peak', 'field', 'wood', 'brook', 'ridge', 'vale'][1 + floor(6 * chance(range, 2))::INTEGER] AS brand,
             (floor(9 + (40 + 30 * (range % 8)) * chance(range, 3) ** 2) + 0.95)::DECIMAL(9, 2) AS list_price
      FROM range(2000))"},
    {"customer", R"(
      SELECT (range + 1)::INTEGER AS id,
             ['Guest', 'Member', 'Club', 'Business'][1 + floor(4 * chance(range, 4) ** 2)::INTEGER] AS segment,
             ['18-29', '30-44', '45-59', '60+'][1 + floor(4 * chance(range, 5) ** 1.3)::INTEGER] AS age_band
      FROM range(200000))"},
    {"sales", R"(
      WITH orders AS (
        SELECT range AS id, DATE '2023-01-01' + floor(1096 * (range / 5000000) ** 0.85)::INTEGER AS day,
               1 + floor(240 * chance(range, 6) ** 1.4)::INTEGER AS store_id,
               1 + floor(2000 * chance(range, 7) ** 2)::INTEGER AS product_id,
               1 + floor(200000 * chance(range, 8) ** 1.5)::INTEGER AS customer_id,
               CASE WHEN chance(range, 9) < 0.05 + range / 25000000 THEN 'app'
                    WHEN chance(range, 9) < 0.55 THEN 'web' ELSE 'shop' END AS channel,
               1 + floor(4 * chance(range, 10) ** 3)::INTEGER AS quantity
        FROM range(5000000))
      SELECT orders.*, (quantity * list_price * CASE WHEN month(day) IN (1, 7) THEN 0.8 ELSE 1 END)::DECIMAL(12, 2) AS amount
      FROM orders JOIN product ON product_id = product.id)"},
});

constexpr std::string_view kModel = R"(# A chain of outdoor shops. After an edit, run 'galena build' again.

tables:
  sales: {path: sales.parquet}
  store: {path: store.parquet}
  product: {path: product.parquet}
  customer: {path: customer.parquet}

views:
  orders: >
    SELECT day, channel, region, country, city, category, brand, segment, age_band, quantity, amount
    FROM sales
    JOIN store ON store_id = store.id
    JOIN product ON product_id = product.id
    JOIN customer ON customer_id = customer.id

models:
  shop:
    fact: sales
    joins:
      - {table: store, on: store_id = store.id}
      - {table: product, on: product_id = product.id}
      - {table: customer, on: customer_id = customer.id}
    computed: {year: year(day)}
    partition: {column: day, by: year}
    dimensions: [day, year, channel, region, country, city, category, brand, segment, age_band]
    measures:
      revenue: sum(amount)
      units: sum(quantity)
    indexes:
      - cuboid: [day, channel, region]
      - cuboid: [region, country, city, category, year]
      - cuboid: [category, brand, segment, age_band, year]
)";

constexpr auto kQueries = std::to_array<DemoQuery>({
    {"Revenue by region and year", R"(SELECT region, year(day) AS year, sum(amount) AS revenue
FROM sales JOIN store ON store_id = store.id
GROUP BY ALL ORDER BY ALL)"},
    {"The five best cities for climbing gear", R"(SELECT city, sum(amount) AS revenue, sum(quantity) AS units
FROM sales JOIN store ON store_id = store.id JOIN product ON product_id = product.id
WHERE category = 'Climbing'
GROUP BY city ORDER BY revenue DESC LIMIT 5)"},
    {"Each channel in December 2025", R"(SELECT channel, count(*) AS orders, round(avg(amount), 2) AS average
FROM sales
WHERE day BETWEEN '2025-12-01' AND '2025-12-31'
GROUP BY channel ORDER BY orders DESC)"},
    {"What club members buy, through a view of all four tables", R"(SELECT brand, sum(amount) AS revenue
FROM orders
WHERE segment = 'Club' AND age_band = '30-44' AND category = 'Skiing'
GROUP BY brand ORDER BY revenue DESC LIMIT 3)"},
});

void claim(const fs::path& folder) {
  if (fs::exists(folder / kMarker)) return;
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Error(ErrorCode::Conflict, std::format("{} already holds something other than the demo", folder.string()),
                "Name a new or empty folder: galena demo DIR");
  }
  fs::create_directories(folder);
  write_new_file(folder / kMarker, "'galena demo' made this folder, and may add its files again.\n");
}

}  // namespace

void write_demo(const fs::path& folder, const ProjectOptions& options, Progress& progress) {
  claim(folder);
  const Database database(scratch_database(folder, options));
  std::string setup(kChance);
  int step = 0;
  for (const auto& [name, select] : kTables) {
    setup += std::format("; CREATE TEMP VIEW {} AS {}", name, select);
    const fs::path file = folder / std::format("{}.parquet", name);
    ++step;
    if (fs::exists(file)) continue;
    progress.step("demo", std::format("write {}", file.filename().string()), step, kTables.size());
    write_parquet(database, setup, std::format("FROM {}", name), file);
  }
  if (!fs::exists(folder / "galena.yaml")) write_new_file(folder / "galena.yaml", kModel);
}

std::span<const DemoQuery> demo_queries() {
  return kQueries;
}

}  // namespace galena
