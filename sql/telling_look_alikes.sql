-- For each driver, the look-alikes worth a line: simple ones that bring in a new column, each
-- under the driver that explains it best.
WITH columns AS (
    SELECT subgroup_id, list(DISTINCT column_name ORDER BY column_name) AS names
    FROM conditions GROUP BY ALL
),
named AS (
    SELECT list(column_name) AS names FROM conditions SEMI JOIN driver_effects USING (subgroup_id)
),
best AS (
    SELECT look_alikes.*, own.names, wracc
    FROM look_alikes
    JOIN subgroups USING (subgroup_id)
    JOIN columns AS own USING (subgroup_id)
    JOIN columns AS drivers ON drivers.subgroup_id = driver_id
    CROSS JOIN named
    WHERE p_value <= $significance AND NOT list_has_all(named.names, own.names)
    QUALIFY NOT list_has_any(own.names, drivers.names) AND 1 = row_number()
        OVER (PARTITION BY own.subgroup_id ORDER BY round(explained_away, 2) DESC, rank)
),
ordered AS (
    SELECT *, row_number() OVER (ORDER BY len(names), wracc DESC, subgroup_id) AS turn FROM best
)
SELECT * EXCLUDE (names, wracc, turn) FROM ordered AS own
WHERE NOT EXISTS (
    FROM ordered AS earlier WHERE earlier.turn < own.turn AND list_has_all(own.names, earlier.names)
)
QUALIFY row_number() OVER (PARTITION BY rank ORDER BY turn) <= $most
ORDER BY rank, turn
