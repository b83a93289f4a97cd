-- What becomes of S once the rows of T are gone. Totals in `pairs` count from `origin`.
parts AS (
    SELECT
        *,
        explained_size - overlap AS left_size,
        explained_total - shared_total AS left_total,
        explainer_size - overlap AS beside_size,
        explainer_total - shared_total AS beside_total,
        all_size - explained_size AS others_size,
        all_total - explained_total AS others_total,
        explainer_size / all_size AS removed_share,
        -- A mean of fewer rows than these is mostly noise.
        greatest(1, least(30, explained_size / 10)) AS enough_of_s,
        greatest(1, least(30, (all_size - explained_size) / 10)) AS enough_others
    FROM pairs
),
gaps AS (
    SELECT
        *,
        explained_total / nullif(explained_size, 0) - others_total / nullif(others_size, 0) AS gap_before,
        CASE
            -- A strong T lowers every mean, so S is held against the other rows that remain.
            WHEN left_size >= enough_of_s AND others_size - beside_size >= enough_others
                THEN left_total / left_size - (others_total - beside_total) / (others_size - beside_size)
            -- If T takes nearly all of S, or of the others, the two can be compared only inside T.
            WHEN overlap >= enough_of_s AND beside_size >= enough_others
                THEN shared_total / overlap - beside_total / beside_size
            WHEN left_size < enough_of_s THEN 0
        END AS gap_after
    FROM parts
),
removals AS (
    SELECT
        *,
        weight / nullif(sqrt(removed_share * (1 - removed_share) * explained_squares), 0) AS z,
        origin + explained_total / nullif(explained_size, 0) AS mean_before,
        origin + left_total / nullif(left_size, 0) AS mean_after,
        origin + all_total / all_size AS baseline_before,
        origin + (all_total - explainer_total) / nullif(all_size - explainer_size, 0) AS baseline_after,
        CASE WHEN gap_before != 0 AND gap_after IS NOT NULL
            THEN least(greatest(1 - gap_after / gap_before, 0), 1)
        END AS explained_away
    FROM gaps
)
