-- Orders with twelve independent attributes of two to seven values.
--   duckdb -cmd "SET VARIABLE orders = 10000000" -f generate.sql
CREATE MACRO pick(n, salt, size) AS (hash(n * 16 + salt) % size::UBIGINT)::INTEGER;
CREATE MACRO one_of(n, salt, items) AS items[1 + pick(n, salt, len(items))];

COPY (
  SELECT pick(n, 0, 2) = 0 AS returned,
         pick(n, 1, 2) = 0 AS member,
         pick(n, 2, 2) = 0 AS gift,
         one_of(n, 3, ['business', 'consumer']) AS segment,
         one_of(n, 4, ['desktop', 'phone', 'tablet']) AS device,
         one_of(n, 5, ['courier', 'pickup', 'post']) AS delivery,
         2022 + pick(n, 6, 3) AS year,
         1 + pick(n, 7, 4) AS quarter,
         one_of(n, 8, ['card', 'cash', 'invoice', 'wallet']) AS payment,
         one_of(n, 9, ['centre', 'east', 'north', 'south', 'west']) AS region,
         1 + pick(n, 10, 5) AS rating,
         1 + pick(n, 11, 7) AS weekday,
         100 + pick(n, 12, 50000) AS cents,
         1 + pick(n, 13, 9) AS items
  FROM range(getvariable('orders')::BIGINT) t(n)
) TO 'orders.parquet';
