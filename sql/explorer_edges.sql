-- The edges among the subgroups in $ids that the explorer may show: those to a driver, and each
-- subgroup's $others heaviest to any other.
WITH shown AS (
    SELECT unnest($ids::INTEGER[]) AS subgroup_id
),
own AS NOT MATERIALIZED (
    FROM edges SEMI JOIN shown ON shown.subgroup_id = explained_id WHERE explained_id != explainer_id
),
others AS (
    FROM shown ANTI JOIN driver_effects USING (subgroup_id)
),
heaviest AS (
    SELECT
        explained_id,
        max_by({explainer_id: explainer_id, weight: weight, overlap: overlap}, weight, $others) AS best
    FROM own SEMI JOIN others ON others.subgroup_id = explainer_id
    GROUP BY explained_id
)
SELECT explained_id, unnest(best, recursive := true) FROM heaviest
UNION ALL BY NAME
FROM own SEMI JOIN driver_effects ON driver_effects.subgroup_id = explainer_id
