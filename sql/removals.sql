-- What becomes of S once the rows of T are gone, and once T is held fixed. Totals in `pairs` count
-- from `origin`. `pairs` also has two sums over the strata that T divides the rows into:
--   within_excess: the total of S, less what as many average rows of the stratum would have;
--   within_size: rows of S times other rows, over all rows of the stratum.
-- Their ratio is the strata's gaps between S and the others, averaged with those sizes as weights.
parts AS (
    SELECT
        *,
        explainer_size / all_size AS removed_share,
        explained_size * (1 - explained_size / all_size) AS whole_size,
        explained_total - explained_size * all_total / all_size AS whole_excess
    FROM pairs
),
gaps AS (
    SELECT
        *,
        whole_excess / nullif(whole_size, 0) AS gap_before,
        CASE
            WHEN whole_size = 0 THEN NULL
            -- With fewer rows to compare than these, T all but decides which rows are in S.
            WHEN within_size < least(30, whole_size / 10) THEN 0
            ELSE within_excess / within_size
        END AS gap_after,
        -- A share of a gap under two standard errors would be a ratio of noise.
        whole_size > 0 AND abs(whole_excess) >= 2 * all_sd * sqrt(whole_size) AS deviates
    FROM parts
),
removals AS (
    SELECT
        *,
        weight / nullif(sqrt(removed_share * (1 - removed_share) * explained_squares), 0) AS z,
        origin + explained_total / nullif(explained_size, 0) AS mean_before,
        origin + (explained_total - shared_total) / nullif(explained_size - overlap, 0) AS mean_after,
        origin + all_total / all_size AS baseline_before,
        origin + (all_total - explainer_total) / nullif(all_size - explainer_size, 0) AS baseline_after,
        CASE WHEN deviates THEN least(greatest(1 - gap_after / gap_before, 0), 1) END AS explained_away
    FROM gaps
)
