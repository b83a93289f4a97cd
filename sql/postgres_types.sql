-- PostgreSQL: the type of each column of a table or query, which is not run.
SELECT described.*
FROM (
    -- This is no CTE, since the names of CTEs would hide the user's tables.
    SELECT ARRAY[{types}]::oid[] AS types, ARRAY[{collations}] AS collations
    FROM (SELECT) AS one_row LEFT JOIN (SELECT * FROM {rows} LIMIT 0) AS source ON TRUE
) AS asked,
unnest(types, collations) WITH ORDINALITY AS given(type_id, collation_name, place),
LATERAL (
    -- Down through domains and arrays, to the type of the values.
    WITH RECURSIVE layers AS (
        SELECT type_id AS layer_id, FALSE AS is_array, 0 AS depth
        UNION ALL
        SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, is_array OR typtype != 'd', depth + 1
        FROM layers JOIN pg_type ON pg_type.oid = layer_id
        WHERE typtype = 'd' OR (typcategory = 'A' AND typelem != 0)
    )
    SELECT
        -- Every table is a type too, and may be called "date".
        CASE typtype WHEN 'c' THEN 'record' ELSE typname::text END AS name,
        is_array,
        ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = layer_id ORDER BY enumsortorder) AS labels,
        NOT EXISTS (
            SELECT FROM pg_collation WHERE oid = to_regcollation(collation_name) AND NOT collisdeterministic
        ) AS is_deterministic
    FROM layers JOIN pg_type ON pg_type.oid = layer_id
    ORDER BY depth DESC LIMIT 1
) AS described
ORDER BY place
