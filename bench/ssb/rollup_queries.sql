-- The queries of queries.sql, each on the smallest table of rollups.sql that answers it. Literals are cast to their
-- ENUMs, so that filters compare codes and skip row groups. A small scale lacks some cities, hence TRY_CAST.

-- name: q1.1 | route: r0
SELECT sum(discounted) AS revenue FROM r0 WHERE d_year = 1993 AND lo_discount BETWEEN 1 AND 3 AND lo_quantity < 25;

-- name: q1.2 | route: r0
SELECT sum(discounted) AS revenue FROM r0
WHERE d_yearmonthnum = 199401 AND lo_discount BETWEEN 4 AND 6 AND lo_quantity BETWEEN 26 AND 35;

-- name: q1.3 | route: r0
SELECT sum(discounted) AS revenue FROM r0
WHERE d_weeknuminyear = 6 AND d_year = 1994 AND lo_discount BETWEEN 5 AND 7 AND lo_quantity BETWEEN 26 AND 35;

-- name: q2.1 | route: r1
SELECT sum(revenue) AS revenue, d_year, p_brand FROM r1
WHERE p_category = 'MFGR#12'::p_category_t AND s_region = 'AMERICA'::s_region_t
GROUP BY d_year, p_brand ORDER BY d_year, p_brand;

-- name: q2.2 | route: r1
SELECT sum(revenue) AS revenue, d_year, p_brand FROM r1
WHERE p_brand BETWEEN 'MFGR#2221'::p_brand_t AND 'MFGR#2228'::p_brand_t AND s_region = 'ASIA'::s_region_t
GROUP BY d_year, p_brand ORDER BY d_year, p_brand;

-- name: q2.3 | route: r1
SELECT sum(revenue) AS revenue, d_year, p_brand FROM r1
WHERE p_brand = 'MFGR#2239'::p_brand_t AND s_region = 'EUROPE'::s_region_t
GROUP BY d_year, p_brand ORDER BY d_year, p_brand;

-- name: q3.1 | route: r2
SELECT c_nation, s_nation, d_year, sum(revenue) AS revenue FROM r2
WHERE c_region = 'ASIA'::c_region_t AND s_region = 'ASIA'::s_region_t AND d_year BETWEEN 1992 AND 1997
GROUP BY c_nation, s_nation, d_year ORDER BY d_year ASC, revenue DESC;

-- name: q3.2 | route: r3
SELECT c_city, s_city, d_year, sum(revenue) AS revenue FROM r3
WHERE c_nation = 'UNITED STATES'::c_nation_t AND s_nation = 'UNITED STATES'::s_nation_t
  AND d_year BETWEEN 1992 AND 1997
GROUP BY c_city, s_city, d_year ORDER BY d_year ASC, revenue DESC;

-- name: q3.3 | route: r3
SELECT c_city, s_city, d_year, sum(revenue) AS revenue FROM r3
WHERE c_city IN (TRY_CAST('UNITED KI1' AS c_city_t), TRY_CAST('UNITED KI5' AS c_city_t))
  AND s_city IN (TRY_CAST('UNITED KI1' AS s_city_t), TRY_CAST('UNITED KI5' AS s_city_t))
  AND d_year BETWEEN 1992 AND 1997
GROUP BY c_city, s_city, d_year ORDER BY d_year ASC, revenue DESC;

-- name: q3.4 | route: r4
SELECT c_city, s_city, d_year, sum(revenue) AS revenue FROM r4
WHERE c_city IN (TRY_CAST('UNITED KI1' AS c_city_t), TRY_CAST('UNITED KI5' AS c_city_t))
  AND s_city IN (TRY_CAST('UNITED KI1' AS s_city_t), TRY_CAST('UNITED KI5' AS s_city_t))
  AND d_yearmonth = 'Dec1997'::d_yearmonth_t
GROUP BY c_city, s_city, d_year ORDER BY d_year ASC, revenue DESC;

-- name: q4.1 | route: r5
SELECT d_year, c_nation, sum(revenue - supply_cost) AS profit FROM r5
WHERE c_region = 'AMERICA'::c_region_t AND s_region = 'AMERICA'::s_region_t
  AND p_mfgr BETWEEN 'MFGR#1'::p_mfgr_t AND 'MFGR#2'::p_mfgr_t
GROUP BY d_year, c_nation ORDER BY d_year, c_nation;

-- name: q4.2 | route: r5
SELECT d_year, s_nation, p_category, sum(revenue - supply_cost) AS profit FROM r5
WHERE c_region = 'AMERICA'::c_region_t AND s_region = 'AMERICA'::s_region_t AND d_year BETWEEN 1997 AND 1998
  AND p_mfgr BETWEEN 'MFGR#1'::p_mfgr_t AND 'MFGR#2'::p_mfgr_t
GROUP BY d_year, s_nation, p_category ORDER BY d_year, s_nation, p_category;

-- name: q4.3 | route: r6
SELECT d_year, s_city, p_brand, sum(revenue - supply_cost) AS profit FROM r6
WHERE c_region = 'AMERICA'::c_region_t AND s_nation = 'UNITED STATES'::s_nation_t AND d_year BETWEEN 1997 AND 1998
  AND p_category = 'MFGR#14'::p_category_t
GROUP BY d_year, s_city, p_brand ORDER BY d_year, s_city, p_brand;
