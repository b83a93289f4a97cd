-- PostgreSQL: everything of the user's that can be selected from.
SELECT nspname::text, relname::text, pg_table_is_visible(pg_class.oid)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname != 'information_schema'
ORDER BY 1, 2
