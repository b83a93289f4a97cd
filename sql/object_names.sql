-- Whatever a database holds that its owner could miss.
SELECT concat_ws('.', nullif(schema_name, 'main'), table_name, column_name)
FROM duckdb_columns() WHERE database_name = $1 AND NOT internal
UNION ALL
SELECT function_name FROM duckdb_functions() WHERE database_name = $1 AND NOT internal
