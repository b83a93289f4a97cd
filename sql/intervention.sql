WITH marked AS (
    SELECT
        {target} - {origin} AS y,
        ({explained}) IS TRUE AS in_explained,
        ({explainer}) IS TRUE AS in_explainer,
        {stratum} AS stratum
    FROM (SELECT * FROM source WHERE {population})
),
sums AS (
    SELECT
        CAST({origin} AS DOUBLE) AS origin,
        count(*) AS all_size,
        count(*) FILTER (in_explained) AS explained_size,
        count(*) FILTER (in_explainer) AS explainer_size,
        count(*) FILTER (in_explained AND in_explainer) AS overlap,
        fsum(y) AS all_total,
        stddev_samp(y) AS all_sd,
        coalesce(fsum(y) FILTER (in_explained), 0) AS explained_total,
        coalesce(fsum(y) FILTER (in_explainer), 0) AS explainer_total,
        coalesce(fsum(y) FILTER (in_explained AND in_explainer), 0) AS shared_total,
        coalesce(fsum(y * y) FILTER (in_explained), 0) AS explained_squares
    FROM marked
),
strata AS (
    SELECT
        count(*) FILTER (in_explained) AS own_size,
        own_size / count(*) AS own_share,
        coalesce(fsum(y) FILTER (in_explained), 0) - own_share * fsum(y) AS excess
    FROM marked GROUP BY stratum
),
pairs AS (
    SELECT *, {sign} * ({weight}) AS weight
    FROM sums, (
        SELECT fsum(excess) AS within_excess, fsum(own_size * (1 - own_share)) AS within_size
        FROM strata
    )
),
{removals}
SELECT
    explained_size AS size, overlap,
    {sign} * shared_total / nullif(overlap, 0) AS influence, weight AS explanation, z,
    mean_before, mean_after, baseline_before, baseline_after,
    deviates, gap_before, gap_after, explained_away
FROM removals
