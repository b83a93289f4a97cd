-- The answers about the $rows most unusual rows of each comparison group.
WITH groups AS (
    -- A group whose every row has an answer was not asked about row by row.
    SELECT among, count(DISTINCT coalesce("row", -1)) AS asked, asked >= min(compared) AS is_survey
    FROM outlying_aspects GROUP BY among
),
turns AS (
    SELECT among, "row", row_number() OVER (PARTITION BY among ORDER BY min(density), min(z), "row") AS turn
    FROM outlying_aspects GROUP BY among, "row"
)
SELECT answers.*, asked, is_survey
FROM outlying_aspects AS answers
JOIN groups USING (among)
JOIN turns ON turns.among = answers.among AND turns."row" IS NOT DISTINCT FROM answers."row"
WHERE turn <= $rows
QUALIFY row_number() OVER (PARTITION BY answers.among, turn ORDER BY z, place) <= $each
ORDER BY answers.among, turn, z, place
