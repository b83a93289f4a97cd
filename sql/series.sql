-- Each series of `history` as it was last seen. Its anchor is how it stood at its last change.
WITH marked AS (
    SELECT history.*, change IS NOT NULL AS has_changed
    FROM history LEFT JOIN changes USING (run_id, series_id)
)
SELECT
    series_id, max(run_id) AS run_id, arg_max(key, run_id) AS key,
    arg_max(description, run_id) AS description, arg_max(predicate, run_id) AS predicate,
    arg_max(
        struct_pack(run_id, description, effect, effect_low, effect_high, share),
        CASE WHEN has_changed THEN run_id ELSE -run_id END
    ) AS anchor
FROM marked
GROUP BY series_id
ORDER BY series_id
