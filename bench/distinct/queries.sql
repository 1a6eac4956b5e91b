-- name: by-day | route: index
SELECT day, count(DISTINCT user_id) AS users FROM events GROUP BY day ORDER BY day;

-- name: by-month | route: index
SELECT date_trunc('month', day) AS month, count(DISTINCT user_id) AS users FROM events GROUP BY month ORDER BY month;

-- name: by-week | route: index | no cuboid has weeks, so the sets of days are merged
SELECT date_trunc('week', day) AS week, count(DISTINCT user_id) AS users FROM events GROUP BY week ORDER BY week;

-- name: 90-days | route: index
SELECT count(DISTINCT user_id) AS users FROM events WHERE day BETWEEN DATE '2024-03-10' AND DATE '2024-06-07';

-- name: all | route: index
SELECT count(DISTINCT user_id) AS users FROM events;
