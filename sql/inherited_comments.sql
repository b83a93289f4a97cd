WITH columns AS (FROM duckdb_columns() WHERE database_name = current_database() AND NOT internal)
SELECT format(
    'COMMENT ON COLUMN {}."{}" IS ''{}''', bare.table_name, bare.column_name,
    replace(arg_min(known.comment, list_position(sources, known.table_name)), '''', '''''')
)
FROM (SELECT *, ['subgroups', 'driver_effects', 'explanations'] AS sources FROM columns) AS bare
JOIN columns AS known USING (column_name)
WHERE bare.comment IS NULL AND known.table_name IN sources
GROUP BY bare.table_name, bare.column_name
