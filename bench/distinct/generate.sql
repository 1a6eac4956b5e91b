-- A year of events in order of time, by a tenth as many users, of whom some are far busier than others.
--   duckdb -cmd "SET VARIABLE events = 50000000" -f generate.sql
CREATE MACRO events() AS getvariable('events')::BIGINT;
CREATE MACRO uniform(n) AS (hash(n) % 1000000007) / 1000000007;

COPY (
  SELECT DATE '2024-01-01' + (n * 366 // events())::INTEGER AS day,
         -- Ids are scattered over 63 bits, so that they cannot serve as positions in a bitmap.
         (hash(floor(pow(uniform(n), 1.5) * (events() // 10))::BIGINT) >> 1)::BIGINT AS user_id
  FROM range(events()) t(n)
) TO 'events.parquet';
