-- The subgroups of the explorer, at most $most of them, with those that matter most first.
SELECT
    subgroup_id AS id, description, predicate, size, mean, wracc, p_value, pagerank, seed_rank,
    rank AS driver_rank
FROM subgroups LEFT JOIN driver_effects USING (subgroup_id)
ORDER BY rank NULLS LAST, seed_rank NULLS LAST, pagerank DESC, subgroup_id
LIMIT $most
