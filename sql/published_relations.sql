-- The tables and views of a result that are named in $1, in that order.
WITH relations AS (
    SELECT table_oid, database_name, table_name, comment, sql FROM duckdb_tables()
    UNION ALL
    SELECT view_oid, database_name, view_name, comment, sql FROM duckdb_views()
)
SELECT
    relations.table_name, coalesce(relations.comment, ''), sql,
    list(
        {'name': column_name, 'type': data_type, 'comment': coalesce(columns.comment, '')}
        ORDER BY column_index
    )
FROM relations JOIN duckdb_columns() AS columns USING (database_name, table_oid)
WHERE database_name = current_database() AND relations.table_name IN $1
GROUP BY relations.table_name, relations.comment, sql
ORDER BY list_position($1, relations.table_name)
