INSERT INTO edges
WITH weighted AS (
    SELECT *, {weight} AS weight
    FROM (SELECT *, $rows AS all_size FROM pair_sums)
)
SELECT explained_id, explainer_id, weight, overlap
FROM weighted
-- A weight that is zero but for rounding is no edge.
WHERE weight > 1e-9 * $sd + 1e-12 * abs(shared_total)
