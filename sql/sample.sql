-- Evenly spaced rows in an order that their content alone decides. Keeping rows by their hash
-- would instead keep all copies of a repeated row, or none.
WITH placed AS (
    SELECT row_number() OVER () - 1 AS position, hash({columns}) AS content, {target} AS y
    FROM (FROM source WHERE {population})
),
ordered AS (
    SELECT
        position,
        if(is_low, $low_step, $high_step) AS step,
        row_number() OVER (PARTITION BY is_low ORDER BY content, $sign * y) AS turn
    FROM (SELECT *, y IS NOT DISTINCT FROM $low_value AS is_low FROM placed)
)
SELECT position, step FROM ordered
WHERE floor(turn / step + 0.5) > floor((turn - 1) / step + 0.5)
ORDER BY position
