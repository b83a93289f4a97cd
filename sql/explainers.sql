SELECT
    rank, explainer_id AS driver_id, explainer AS driver, explained_away, overlap,
    mean_before, mean_after, baseline_before, baseline_after, z,
    deviates, gap_before, gap_after
FROM explanations JOIN driver_effects ON driver_effects.subgroup_id = explainer_id
WHERE explained_id = ?
ORDER BY explained_away DESC NULLS LAST, rank
