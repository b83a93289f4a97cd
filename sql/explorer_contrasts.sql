-- The answers about the first $rows rows that were held against two classes.
SELECT *, count(*) FILTER (place = 1) OVER () AS asked
FROM contrast_subspaces
WHERE place <= $each
QUALIFY dense_rank() OVER (ORDER BY "row", like_predicate) <= $rows
ORDER BY "row", like_predicate, place
