-- The definition of the sums that the kernels compute.
WITH numbered AS MATERIALIZED (
    SELECT row_number() OVER () AS row_id, {sign} * ({target} - {origin}) AS y, {memberships} AS ids
    FROM (FROM source WHERE {population})
),
members AS MATERIALIZED (
    FROM (SELECT row_id, y, unnest(ids) AS id FROM numbered) WHERE id IS NOT NULL
),
nodes AS (
    SELECT CAST(ids.id AS INTEGER) AS id, count(y) AS size, coalesce(fsum(y), 0) AS total
    FROM generate_series(1, {count}) AS ids(id) LEFT JOIN members ON members.id = ids.id
    GROUP BY ALL
),
shared AS (
    SELECT s.id AS explained_id, t.id AS explainer_id, count(*) AS overlap, fsum(s.y) AS total
    FROM members AS s JOIN members AS t USING (row_id)
    GROUP BY ALL
)
SELECT
    s.id AS explained_id, t.id AS explainer_id,
    coalesce(shared.overlap, 0) AS overlap, coalesce(shared.total, 0) AS shared_total,
    s.total AS explained_total, t.size AS explainer_size
FROM nodes AS s CROSS JOIN nodes AS t
LEFT JOIN shared ON shared.explained_id = s.id AND shared.explainer_id = t.id
ORDER BY s.id, t.id
