-- For each subgroup, the $drivers drivers that explain most of it away, then its other explainers.
SELECT explained_id, explainer_id, mean_after, gap_after, explained_away
FROM explanations LEFT JOIN driver_effects ON driver_effects.subgroup_id = explainer_id
QUALIFY rank IS NULL OR $drivers >= row_number() OVER (
    PARTITION BY explained_id, rank IS NULL ORDER BY explained_away DESC NULLS LAST, rank
)
ORDER BY explained_id, rank IS NULL, explained_away DESC NULLS LAST, rank, weight DESC, explainer_id
