-- What becomes of S once the rows of T are gone. Totals in `pairs` count from `origin`.
gaps AS (
    SELECT
        *,
        explained_total / nullif(explained_size, 0)
            - (all_total - explained_total) / nullif(all_size - explained_size, 0) AS gap_before,
        (explained_total - shared_total) / nullif(explained_size - overlap, 0)
            - (all_total - explainer_total - explained_total + shared_total)
            / nullif(all_size - explainer_size - explained_size + overlap, 0) AS gap_after,
        explainer_size / all_size AS removed_share
    FROM pairs
),
removals AS (
    SELECT
        *,
        weight / nullif(sqrt(removed_share * (1 - removed_share) * explained_squares), 0) AS z,
        origin + explained_total / nullif(explained_size, 0) AS mean_before,
        origin + (explained_total - shared_total) / nullif(explained_size - overlap, 0) AS mean_after,
        origin + all_total / all_size AS baseline_before,
        origin + (all_total - explainer_total) / nullif(all_size - explainer_size, 0) AS baseline_after,
        -- A strong T lowers every mean, so S is held against the other rows that remain.
        CASE
            WHEN overlap = explained_size AND overlap > 0 THEN 1
            WHEN gap_before != 0 AND gap_after IS NOT NULL
                THEN least(greatest(1 - gap_after / gap_before, 0), 1)
        END AS explained_away
    FROM gaps
)
