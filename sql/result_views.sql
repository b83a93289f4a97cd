CREATE VIEW explanations AS
WITH run AS (
    SELECT *, CASE direction WHEN 'high' THEN 1 ELSE -1 END AS sign
    FROM runs ORDER BY run_id DESC LIMIT 1
),
totals AS (
    SELECT
        edges.explained_id, edges.explainer_id,
        s.description AS explained, t.description AS explainer, edges.weight, edges.overlap,
        run."rows" AS all_size, run."rows" * (run.mean - run.origin) AS all_total, run.origin,
        run.sd AS all_sd,
        s.size AS explained_size, s.size * (s.mean - run.origin) AS explained_total,
        t.size AS explainer_size, t.size * (t.mean - run.origin) AS explainer_total,
        s.size * (s.sd ** 2 + (s.mean - run.origin) ** 2) AS explained_squares,
        -- The weight's definition, solved for the total that S and T share.
        run.sign * edges.weight + s.size * (s.mean - run.origin) * t.share AS shared_total
    FROM edges
    JOIN subgroups AS s ON s.subgroup_id = edges.explained_id
    JOIN subgroups AS t ON t.subgroup_id = edges.explainer_id
    CROSS JOIN run
    WHERE edges.explained_id != edges.explainer_id
),
-- The share of S in each stratum: inside T, and outside.
strata AS (
    SELECT
        *,
        overlap / greatest(explainer_size, 1) AS inside,
        (explained_size - overlap) / greatest(all_size - explainer_size, 1) AS outside
    FROM totals
),
pairs AS (
    SELECT
        *,
        explained_total - inside * explainer_total - outside * (all_total - explainer_total) AS within_excess,
        overlap * (1 - inside) + (explained_size - overlap) * (1 - outside) AS within_size
    FROM strata
),
{removals}
SELECT
    explained_id, explainer_id, explained, explainer, weight, z, overlap,
    mean_before, mean_after, baseline_before, baseline_after,
    deviates, gap_before, gap_after, explained_away
FROM removals;

COMMENT ON VIEW explanations IS 'One row per edge between two subgroups: what removing the explainer''s rows does.';
COMMENT ON COLUMN explanations.explained_id IS 'The subgroup S that is explained.';
COMMENT ON COLUMN explanations.explainer_id IS 'The subgroup T whose rows are removed.';
COMMENT ON COLUMN explanations.explained IS 'The description of S.';
COMMENT ON COLUMN explanations.explainer IS 'The description of T.';
COMMENT ON COLUMN explanations.weight IS 'As in edges.';
COMMENT ON COLUMN explanations.z IS 'The weight in standard deviations of the weight of a random T. It is not corrected for the search.';
COMMENT ON COLUMN explanations.overlap IS 'The number of rows in both.';
COMMENT ON COLUMN explanations.mean_before IS 'The mean of S.';
COMMENT ON COLUMN explanations.mean_after IS 'The mean of S without T; NULL if no row is left.';
COMMENT ON COLUMN explanations.baseline_before IS 'The mean of all rows.';
COMMENT ON COLUMN explanations.baseline_after IS 'The mean of all rows without T.';
COMMENT ON COLUMN explanations.deviates IS 'Whether gap_before is at least two standard errors, in either direction.';
COMMENT ON COLUMN explanations.gap_before IS 'The mean of S minus the mean of the other rows.';
COMMENT ON COLUMN explanations.gap_after IS 'That gap with T held fixed: its size-weighted average inside and outside T.';
COMMENT ON COLUMN explanations.explained_away IS 'From 0 to 1: how much of the gap closes with T held fixed; NULL if S does not deviate.';

CREATE VIEW drivers AS
SELECT
    -- These come first, because notebooks and terminals cut a wide table short.
    rank, description, size, mean, effect, effect_low, effect_high, explained_share,
    subgroups.* EXCLUDE (description, size, mean), effect_p_value, variance_share
FROM driver_effects JOIN subgroups USING (subgroup_id)
ORDER BY rank;

COMMENT ON VIEW drivers IS 'The few subgroups that together account for the deviation.';

CREATE VIEW look_alikes AS
SELECT
    rank, explainer_id AS driver_id, explainer AS driver,
    explained_id AS subgroup_id, explained AS description,
    explanations.* EXCLUDE (explained_id, explainer_id, explained, explainer)
FROM explanations JOIN driver_effects ON driver_effects.subgroup_id = explainer_id
WHERE explained_away >= 0.5 AND explained_id NOT IN (SELECT subgroup_id FROM driver_effects)
ORDER BY rank, explained_away DESC, explained_id;

COMMENT ON VIEW look_alikes IS 'One row per driver and subgroup of which it explains at least half away.';
COMMENT ON COLUMN look_alikes.driver_id IS 'The driver''s subgroup_id.';
COMMENT ON COLUMN look_alikes.driver IS 'The driver''s description.';
