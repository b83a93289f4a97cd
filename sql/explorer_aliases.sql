-- The $each shortest aliases of the subgroups in $ids.
SELECT subgroup_id AS id, description
FROM aliases
WHERE subgroup_id IN (SELECT unnest($ids::INTEGER[]))
QUALIFY row_number() OVER (PARTITION BY subgroup_id ORDER BY length(description), description) <= $each
ORDER BY id, length(description), description
