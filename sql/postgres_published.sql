-- PostgreSQL: whatever takes up a table's name in the schema $1, with its columns and comments.
SELECT relname::text, coalesce(obj_description(pg_class.oid, 'pg_class'), ''), columns.*
FROM pg_class
JOIN pg_namespace ON pg_namespace.oid = relnamespace,
LATERAL (
    SELECT
        array_agg(attname::text ORDER BY attnum) AS names,
        array_agg(format_type(atttypid, atttypmod) ORDER BY attnum) AS types,
        array_agg(coalesce(col_description(attrelid, attnum), '') ORDER BY attnum) AS comments
    FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
) AS columns
WHERE nspname = $1
